"""A text that means something in HTML, Markdown, LaTeX, a spreadsheet and a terminal."""

from tests.support.bundles import made_up, row

NASTY = "=1+1 <img src=x onerror=alert(1)> | **b** [l](x) \\input{x} 50% & _ # $ ~ ^ \x1b[31m[red]"
SHOWN = NASTY.replace("\x1b", "\\x1b")


def nasty_bundle(path):
    rows = [row(0, NASTY, f"{NASTY} more", system=NASTY), row(1, system=NASTY, lost=True)]
    stated = {"licences": [{"covers": NASTY, "licence": "x"}], "generation": {NASTY: {NASTY: NASTY}}}
    made_up(rows, path, models="small", name=NASTY, **stated)
    return path
