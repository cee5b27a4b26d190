"""An audit derives, then compares.

The auditor's side builds each row and the provenance again from its own files, with the code that `run` uses, and
compares every field with the bundle's. `procedure.py` has the steps in order. `inputs.py` finds the files,
`rescoring.py` runs the models, and `judge.py`, which is pure, says what each difference means. The only fields that
are not compared are those in `authors_word.py`.

`audit --regenerate` has its steps in `regenerating.py`, its parts in `fresh_*.py`, and its statistics in
`paired_test.py`.
"""
