"""The trusted core: all that `verify` rests on. It imports no engine, model, audio reader or report.

Start at `verification.py`. The data in `tables/` and the functions in `rules/` only ever grow.
"""
