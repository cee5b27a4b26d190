"""What the tests of `generate` share."""

import json
import shlex
import sys

from harness.generating.probes import PROBE_ID
from harness.inputs.generated import read_generation
from tests.support import tones

TONES = f"{tones.__file__}:speak"
TONES_PROGRAM = shlex.join([sys.executable, "-S", tones.__file__])


def write_list(folder, *texts, **columns):
    """Its rows are u0, u1 and so on."""
    rows = [{"id": f"u{number}", "text": text, "language": "en"} | columns for number, text in enumerate(texts)]
    (folder / "list.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "list.jsonl"


def outcomes(folder):
    return {row.id: [attempt.outcome for attempt in row.attempts] for row in read_generation(folder).rows}


def audio_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("[!.]*/**/*.wav")}


def calls_in(log):
    """What the tones synthesiser was asked for the list's rows."""
    calls = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    return [call for call in calls if call.get("id") != PROBE_ID]
