"""The Python API: a function for each command, and `Evaluator` for training loops. See docs/python.md."""

from harness.bundle.results import Cell, Results
from harness.bundle.rows import Row
from harness.errors import BadInput, CheckFailed, HarnessError, NeedsNewerVersion, OutOfReach
from harness.evaluation.scores import Scores
from harness.generating.invocation import Generated
from harness.generating.synthesiser import SpeechRequest
from harness.inputs.samples import Sample
from harness.metrics.plugins import metric
from harness.progress import Progress
from harness.publishing.bundles import Bundle, load, verify
from harness.publishing.keys import keygen
from harness.publishing.signing import sign
from harness.workflows.analysing import claims, compare, explain
from harness.workflows.auditing import audit
from harness.workflows.checking import check, pin
from harness.workflows.evaluator import Evaluator
from harness.workflows.exporting import export
from harness.workflows.generating import generate
from harness.workflows.images import image
from harness.workflows.importing import import_results
from harness.workflows.listening import listen
from harness.workflows.merging import merge
from harness.workflows.model_store import fetch_models, list_models, verify_models
from harness.workflows.preparing import prepare
from harness.workflows.ranking import breakdown, rank
from harness.workflows.running import run, score

__all__ = [
    "BadInput",
    "Bundle",
    "Cell",
    "CheckFailed",
    "Evaluator",
    "Generated",
    "HarnessError",
    "NeedsNewerVersion",
    "OutOfReach",
    "Progress",
    "Results",
    "Row",
    "Sample",
    "Scores",
    "SpeechRequest",
    "audit",
    "breakdown",
    "check",
    "claims",
    "compare",
    "explain",
    "export",
    "fetch_models",
    "generate",
    "image",
    "import_results",
    "keygen",
    "list_models",
    "listen",
    "load",
    "merge",
    "metric",
    "pin",
    "prepare",
    "rank",
    "run",
    "score",
    "sign",
    "verify",
    "verify_models",
]
