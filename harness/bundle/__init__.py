"""The trusted core: all that `verify` rests on. It imports no engine, model, audio reader or report.

Start at `verification.py`, which runs the checks in `checks/` in order. The records that they read are in `rows.py`,
`provenance.py`, `results.py` and `manifest.py`. `derivation.py` works out the results from the rows, by the functions
in `rules/` and the data in `tables/`, both of which only ever grow.
"""
