"""`audit`: derive a bundle's rows again from the auditor's own files, and compare."""

import secrets
from collections.abc import Mapping
from pathlib import Path

from harness.analysis.gate import parse_margins
from harness.arguments import Names, PathLike, as_list, as_path
from harness.audit.in_container import audit_in_container
from harness.audit.inputs import parse_lists
from harness.audit.procedure import execute_audit
from harness.audit.regenerating import execute_regeneration
from harness.audit.request import AuditRequest
from harness.bundle.audit_record import AuditRecord
from harness.bundle.contents import AUDIT
from harness.errors import BadInput
from harness.generating.function import Speak
from harness.generating.systems import DEFAULT_TIME_LIMIT, SystemChoice, open_system
from harness.inputs.data_folder import DataFolder, absolute
from harness.installation import require_whole_install
from harness.locating.recorded import require_systems
from harness.locating.systems import parse_system_folders
from harness.metrics.plugin_loading import Plugins, load_plugins
from harness.models.store.choices import parse_choices
from harness.progress import QUIET, Progress
from harness.publishing.bundles import document, load
from harness.publishing.folders import require_apart, require_free, sealed, write_folder

DEFAULT_SAMPLE = 300


def audit(
    bundle: PathLike,
    data: PathLike = ".",
    *,
    systems: Names = (),
    lists: Names | Path = (),
    sample: int | None = DEFAULT_SAMPLE,
    seed: int | None = None,
    screen: bool = True,
    regenerate: str | None = None,
    server: str | None = None,
    command: str | None = None,
    batch_command: str | None = None,
    python: str | Speak | None = None,
    options: Names | Mapping[str, object] = (),
    interpreter: PathLike | None = None,
    batch_layout: str | None = None,
    stream: bool = False,
    sample_rate: int | None = None,
    concurrency: int = 1,
    timeout: float = DEFAULT_TIME_LIMIT,
    margin: str | Mapping[str, float] | None = None,
    model: Names = (),
    plugins: Plugins = (),
    device: str = "auto",
    container: bool = False,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> AuditRecord:
    """Re-score `sample` random rows, or all with None, and then those that the small models find suspicious.

    With `regenerate`, the name of one of the bundle's systems, `sample` rows of each set are instead generated again
    by the system that is named as for `generate`, and their scores are tested against the bundle's.

    Scoring is in plain fp32 with no cache. `out` gets a record that can be signed.
    """
    require_whole_install()
    if sample is not None and sample < 1:
        raise BadInput(f"--sample {sample}: give a number of rows from 1 up.")
    choice = SystemChoice(
        server=server,
        command=command,
        batch_command=batch_command,
        python=python,
        options=options,
        interpreter=interpreter,
        batch_layout=batch_layout,
        stream=stream,
        sample_rate=sample_rate,
        concurrency=concurrency,
        timeout=timeout,
    )
    if regenerate is None and (choice != SystemChoice() or margin):
        raise BadInput("A system to run, its options and --margin go with --regenerate SYSTEM.")
    if regenerate is not None and (systems or container):
        raise BadInput("--regenerate runs your system on this machine, so it takes neither --system nor --container.")
    path = as_path(bundle, "The bundle to audit")
    if out is not None:
        require_apart(as_path(out, "--out"), path)
        require_free(Path(out), force)
    loaded = load(path)
    folders = parse_system_folders(as_list(systems), folder_is_optional=True)
    if regenerate is not None:
        if regenerate not in loaded.manifest.systems:
            raise BadInput(f"--regenerate {regenerate}: the bundle's systems are {', '.join(loaded.manifest.systems)}.")
        folders = {regenerate: []}
    require_systems(loaded, list(folders))
    request = AuditRequest(
        bundle=absolute(path),
        data=DataFolder.at(as_path(data, "--data")),
        systems=folders or {name: [] for name in loaded.manifest.systems},
        lists=list(parse_lists(as_list(lists), loaded).items()),
        sample=sample,
        seed=secrets.randbits(48) if seed is None else seed,
        seed_by_hand=seed is not None,
        screen=screen,
        chosen=parse_choices(as_list(model)),
        plugins=load_plugins(plugins),
        device=device,
    )
    if regenerate is not None:
        margins = parse_margins(margin, "--margin") if margin else {}
        record = execute_regeneration(loaded, request, open_system(choice), margins, progress)
    elif container:
        record = audit_in_container(loaded, request, progress)
    else:
        record = execute_audit(loaded, request, progress)
    if out is not None:
        write_folder(sealed({AUDIT: document(record)}), Path(out), force, progress)
    return record
