def textgrid(**tiers):
    """The short text form, with each tier given as (start, end, label) triples."""
    end = max(intervals[-1][1] for intervals in tiers.values())
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, end, "<exists>", len(tiers)]
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, end, len(intervals)]
        lines += [value for start, stop, label in intervals for value in (start, stop, f'"{label}"')]
    return "".join(f"{line}\n" for line in lines)
