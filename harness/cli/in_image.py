"""What the launcher starts inside the container."""

import sys

from harness.audit.procedure import execute_audit
from harness.audit.request import AuditRequest
from harness.bundle.archive import Files
from harness.bundle.contents import AUDIT
from harness.cli.failures import EXPECTED, as_harness_error, keep_interrupts
from harness.container.launcher import ERROR_FILE, EXCHANGE, OUTPUT_PREFIX, REQUEST_FILE, launched_by
from harness.container.relay import SentProgress
from harness.errors import INTERRUPTED_EXIT_CODE, CheckFailed
from harness.evaluation.execution import execute
from harness.evaluation.request import RunRequest
from harness.installation import code_sha256
from harness.publishing.bundles import document, load


def _files_from(job: str) -> Files:
    launcher, request = launched_by(), (EXCHANGE / REQUEST_FILE).read_bytes()
    if launcher is None or launcher.code_sha256 != code_sha256():
        raise CheckFailed("The image's code is not the launcher's. Build it again with `speech-harness image --force`.")
    if job == "audit":
        asked = AuditRequest.model_validate_json(request)
        return {AUDIT: document(execute_audit(load(asked.bundle), asked, SentProgress()))}
    return execute(RunRequest.model_validate_json(request), SentProgress()).files


def main(job: str) -> int:
    keep_interrupts()
    try:
        for name, data in _files_from(job).items():
            (EXCHANGE / f"{OUTPUT_PREFIX}{name}").write_bytes(data)
    except EXPECTED as cause:
        error = as_harness_error(cause)
        (EXCHANGE / ERROR_FILE).write_text(str(error), encoding="utf-8")
        return error.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED_EXIT_CODE
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
