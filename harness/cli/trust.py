"""The commands that sign and check a bundle."""

import getpass
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.cli import system_options as s
from harness.cli.failures import EXPECTED, as_harness_error
from harness.errors import INCOMPLETE_EXIT_CODE, BadInput, CheckFailed, NeedsNewerVersion

if TYPE_CHECKING:
    from harness.bundle.verification import Verification

commands = Typer()

_PASSPHRASE_VARIABLE = "SPEECH_HARNESS_PASSPHRASE"
_GRAVEST_FIRST = (CheckFailed.exit_code, BadInput.exit_code, NeedsNewerVersion.exit_code, INCOMPLETE_EXIT_CODE, 0)
_AUDIT_EXIT_CODES = {
    "passed": 0,
    "failed": CheckFailed.exit_code,
    "inconclusive": INCOMPLETE_EXIT_CODE,
    "stopped early": INCOMPLETE_EXIT_CODE,
}


def _passphrase(twice: bool = False) -> str:
    """Never an argument, which other users of the machine could read."""
    if given := os.environ.get(_PASSPHRASE_VARIABLE):
        return given
    if not sys.stdin.isatty():
        raise BadInput(f"A passphrase is needed. Run this in a terminal, or set {_PASSPHRASE_VARIABLE}.")
    typed = getpass.getpass("Passphrase: ")
    if not typed or (twice and getpass.getpass("Again: ") != typed):
        raise BadInput("The passphrase was empty, or the two differ. Try again.")
    return typed


@commands.command(epilog="Example: speech-harness keygen my-lab --passphrase")
def keygen(
    name: Annotated[Path, Argument(metavar="NAME", help="Names the signer, and the two files.")],
    passphrase: Annotated[bool, Option("--passphrase", help="Ask for a passphrase that locks the key.")] = False,
    as_json: o.Json = False,
) -> None:
    """Write a key pair, NAME.key and NAME.pub."""
    from harness.cli.terminal import say_outcome
    from harness.publishing import keys

    locked = passphrase or os.environ.get(_PASSPHRASE_VARIABLE)
    private, public = keys.keygen(name, _passphrase(twice=True) if locked else None)
    advice = f"Keep {private} to yourself. Publish {public} where readers know that it is yours."
    say_outcome(as_json, {"private": private, "public": public}, advice)


@commands.command(epilog="Example: speech-harness sign results --key my-lab.key")
def sign(
    bundle: o.Bundle,
    key: Annotated[Path, Option("--key", metavar="NAME.key", help="Your private key.")],
    as_json: o.Json = False,
) -> None:
    """Vouch for a bundle or an audit record."""
    from harness.cli.terminal import say_outcome
    from harness.publishing import signing

    signer = signing.sign(bundle, key, _passphrase)
    say_outcome(as_json, signer, f"Signed {bundle} as {signer.name} (key {signer.key_id[:16]}).")


@commands.command(epilog="Example: speech-harness verify results.zip --key my-lab.pub")
def verify(
    bundles: Annotated[list[Path], Argument(metavar="BUNDLE...", help="Folders or zips; or records of audits.")],
    key: Annotated[list[Path] | None, Option("--key", metavar="NAME.pub", help="Must have signed; repeatable.")] = None,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Check checksums, signatures and arithmetic."""
    from harness.bundle import verification
    from harness.cli.verify_views import show_verification

    if len(bundles) > 1:
        raise Exit(_verify_several(bundles, key or (), as_json, verbose))
    found = verification.verify(bundles[0], key or ())
    show_verification(found, bundles[0], as_json, verbose)
    raise Exit(_exit_code_of(found))


def _exit_code_of(found: "Verification") -> int:
    if found.outcome == "sound":
        return _AUDIT_EXIT_CODES[found.audit_outcome or "passed"]
    return CheckFailed.exit_code if found.outcome == "failed" else NeedsNewerVersion.exit_code


def _verify_several(paths: Sequence[Path], keys: Sequence[Path], as_json: bool, verbose: bool) -> int:
    """One that cannot be read does not stop the rest. Returns the gravest exit code."""
    from harness.bundle import verification
    from harness.cli.terminal import say, say_json
    from harness.cli.verify_views import show_verification

    verification.key_ids(keys)  # A bad key is the fault of no bundle.
    exit_codes = {}
    outcomes: list[dict[str, object]] = []
    for path in dict.fromkeys(paths):
        if not as_json:
            say(f"{path}:")
        try:
            found = verification.verify(path, keys)
        except EXPECTED as cause:
            error = as_harness_error(cause)
            exit_codes[path] = error.exit_code
            outcomes.append({"path": path, "error": str(error)})
            if not as_json:
                say(*f"Error: {error}".splitlines(), "")
            continue
        exit_codes[path] = _exit_code_of(found)
        if as_json:
            outcomes.append({"path": path, **found.model_dump(mode="json")})
        else:
            show_verification(found, path, False, verbose)
            say("")
    not_passed = [str(path) for path, code in exit_codes.items() if code]
    if as_json:
        say_json(outcomes)
    elif not_passed:
        say(f"{len(not_passed)} of {len(exit_codes)} did not pass: {', '.join(not_passed)}")
    else:
        say(f"All {len(exit_codes)} passed.")
    return min(exit_codes.values(), key=_GRAVEST_FIRST.index)


@commands.command(epilog="Example: speech-harness audit results.zip --data audio --out audit")
def audit(
    bundle: o.Bundle,
    data: Annotated[Path, Option("--data", metavar="DIR", help="Your copy of the list and the audio.")] = Path(),
    system: o.Found = None,
    lists: Annotated[
        list[str] | None, Option("--list", metavar="[SET=]FILE", help="Your own copy of the list.")
    ] = None,
    sample: Annotated[int | None, Option("--sample", metavar="N", help="Random rows.  [default: 300]")] = None,
    every_row: Annotated[bool, Option("--all", help="Re-score every row.")] = False,
    no_screen: Annotated[
        bool, Option("--no-screen", help="Do not use the small models to look for rows whose claims are too good.")
    ] = False,
    regenerate: Annotated[
        str | None,
        Option("--regenerate", metavar="SYSTEM", help="Test this system's scores against your own copy of it."),
    ] = None,
    server: s.Server = None,
    command: s.Command = None,
    batch_command: s.BatchCommand = None,
    python: s.Python = None,
    option: s.Options = None,
    interpreter: s.Interpreter = None,
    batch_layout: s.BatchLayout = None,
    stream: s.Stream = False,
    sample_rate: s.SampleRate = None,
    concurrency: s.Concurrency = 1,
    timeout: s.Timeout = 600,
    margin: Annotated[
        str | None,
        Option("--margin", metavar="wer=0.2,sim=0.005", help="With --regenerate, a smaller gap never fails."),
    ] = None,
    seed: Annotated[int | None, Option("--seed", metavar="N", help="Repeat an earlier audit's draw.")] = None,
    out: Annotated[Path | None, Option("--out", metavar="DIR", help="Write a record that can be signed.")] = None,
    model: o.Model = None,
    plugin: o.Plugin = None,
    device: o.Device = "auto",
    container: o.Container = False,
    force: o.Force = False,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Re-score a bundle's rows from the audio, or from your own copy of the system."""
    from harness.installation import require_whole_install

    require_whole_install()  # Before the imports, which a light install cannot make.
    from harness.cli.audit_views import show_audit
    from harness.cli.bars import Bars
    from harness.workflows import auditing

    if every_row and sample is not None:
        raise BadInput("Give --sample or --all, not both.")
    record = auditing.audit(
        bundle,
        data,
        systems=system or (),
        lists=lists or (),
        sample=None if every_row else auditing.DEFAULT_SAMPLE if sample is None else sample,
        seed=seed,
        screen=not no_screen,
        regenerate=regenerate,
        server=server,
        command=command,
        batch_command=batch_command,
        python=python,
        options=option or (),
        interpreter=interpreter,
        batch_layout=batch_layout,
        stream=stream,
        sample_rate=sample_rate,
        concurrency=concurrency,
        timeout=timeout,
        margin=margin,
        model=model or (),
        plugins=plugin or (),
        device=device,
        container=container,
        out=out,
        force=force,
        progress=Bars(),
    )
    show_audit(record, as_json, verbose)
    raise Exit(_AUDIT_EXIT_CODES[record.outcome])
