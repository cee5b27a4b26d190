"""The Python API: a function for each command, and `Evaluator` for training loops. See docs/python.md."""

from harness.bundle.keys import keygen
from harness.bundle.totals import Cell, Results
from harness.errors import BadInput, CheckFailed, HarnessError, OutOfReach
from harness.progress import Progress
from harness.rows import Row
from harness.workflows.analysing import claims, compare, explain
from harness.workflows.auditing import audit
from harness.workflows.bundles import Bundle, load, merge, sign
from harness.workflows.checking import check, pin
from harness.workflows.evaluator import Evaluator, Sample, Scores
from harness.workflows.exporting import export, listen
from harness.workflows.images import image
from harness.workflows.model_store import fetch_models, list_models, verify_models
from harness.workflows.preparing import prepare
from harness.workflows.running import run, score
from harness.workflows.verifying import verify

__all__ = [
    "BadInput",
    "Bundle",
    "Cell",
    "CheckFailed",
    "Evaluator",
    "HarnessError",
    "OutOfReach",
    "Progress",
    "Results",
    "Row",
    "Sample",
    "Scores",
    "audit",
    "check",
    "claims",
    "compare",
    "explain",
    "export",
    "fetch_models",
    "image",
    "keygen",
    "list_models",
    "listen",
    "load",
    "merge",
    "pin",
    "prepare",
    "run",
    "score",
    "sign",
    "verify",
    "verify_models",
]
