"""Bundles of made-up rows, and forgeries of real ones."""

import hashlib
import json

import pytest
import yaml

from harness import api
from harness.bundle.archive import sealed, write_folder
from harness.bundle.provenance import ListRecord, RunRecord, excluded_files, harness_record, make_provenance
from harness.engine.plan import choose_models, make_plan
from harness.inputs.manifest import ExclusionIndex, parse_manifest
from harness.metrics.wer import score_transcript
from harness.models.pins import ModelFile, ModelRecord
from harness.protocols import PROTOCOLS
from harness.rows import Exclusion, Row, RowInput
from harness.workflows.bundles import assemble, save

SETTINGS = PROTOCOLS["lemas"].official_settings(["wer", "sim"])


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def row(number, text="a b c d", heard=None, system="ours", language="en", sim=0.5, prompt=None, flags=(), lost=False):
    heard = text if heard is None else heard
    wer = score_transcript(text, heard, language, SETTINGS)
    prompt = f"prompts/{number if prompt is None else prompt}.wav"
    audio = f"{system}/u{number}.wav"
    return Row(
        system=system,
        id=f"u{number}",
        language=language,
        text=text,
        transcript=None if lost else heard,
        inputs={
            "audio": RowInput(path=audio, sha256=None if lost else digest(audio)),
            "prompt": RowInput(path=prompt, sha256=digest(prompt)),
        },
        scores={} if lost else {"wer": wer.value, "sim": sim},
        counts={} if lost else {"wer": dict(wer.counts)},
        flags=() if lost else tuple(sorted({*wer.flags, *flags})),
        excluded=dict.fromkeys(["wer", "sim"] if lost else [], Exclusion(reason="missing-audio", declared=False)),
    )


def made_up(rows, out=None, models="official", **fields):
    """The bundle that a run with these rows would write."""
    systems = {each.system: f"system-{number}" for number, each in enumerate(rows)}
    document = {"format": 1, "name": "made up", "protocol": "lemas", "utterances": "list.jsonl", "systems": systems}
    text = yaml.safe_dump(document | fields, sort_keys=False)
    manifest = parse_manifest(text, "made up")
    rules = ExclusionIndex(manifest.exclude)
    plan = make_plan(PROTOCOLS[manifest.protocol], manifest.settings, None, None)
    if manifest.exclude:
        rows = [_declared(each, rules) for each in rows]
    records = {}
    for role, choice in choose_models(plan, plan.roles(each.language for each in rows), models, {}).items():
        files = {name: ModelFile(**dict(file), source="made up") for name, file in choice.pin.files.items()}
        records[role] = ModelRecord(name=choice.name, revision=choice.pin.revision, files=files)
    run = RunRecord(
        **{"shard": None, "finished": "2027-01-01T00:00:00Z", "harness": harness_record(), "python": "3", "system": ""},
        **{"container": None, "devices": ["cpu"], "precision": "fp32", "guards": [], "seeds": {}, "packages": {}},
        **{"rows": len(rows), "rows_from_cache": 0},
    )
    listed = ListRecord(sha256=digest("list"), rows=len(rows) // len(systems))
    bundle = assemble(text, manifest, rows, [], make_provenance(manifest, plan, records, listed, [], run, rows))
    return save(bundle, out) if out else bundle


def _declared(each, rules):
    reasons = {name: rules.reason_for(each.system, each.language, each.id, name) for name in ("wer", "sim")}
    declared = {name: Exclusion(reason=reason, declared=True) for name, reason in reasons.items() if reason}
    return each.model_copy(update={"excluded": each.excluded | declared})


def resealed(bundle, out, key, **changes):
    """Changed files under fresh checksums and a valid signature. `results` and `provenance` are edited as JSON."""
    from harness.bundle.archive import id_of
    from harness.bundle.keys import read_private_key
    from harness.bundle.signatures import make_signature

    files = {name: data for name, data in bundle.files.items() if "." in name and "/" not in name}
    for stem, change in changes.items():
        name = next(name for name in files if name.startswith(f"{stem}."))
        if name.endswith(".json"):
            document = json.loads(files[name])
            change(document)
            files[name] = json.dumps(document).encode()
        else:
            changed = change(files[name].decode()).encode()
            assert changed != files[name]
            files[name] = changed
    files = sealed(files)
    signature = make_signature(id_of(files), "author", read_private_key(key, str), {})
    write_folder(files | {"signatures/author.sigstore.json": signature}, out, force=False)
    return out


def with_rows(bundle, rows, out, key):
    """A forgery that adds up: totals, provenance and report are all derived from the false rows."""
    listed = bundle.provenance.utterances.model_copy(update={"rows": len({each.id for each in rows})})
    provenance = bundle.provenance.model_copy(update={"utterances": listed, "excluded_files": excluded_files(rows)})
    save(assemble(bundle.manifest_text, bundle.manifest, rows, bundle.ratings, provenance), out)
    api.sign(out, key)
    assert api.verify(out, [key.with_suffix(".pub")]).passed
    return out


def with_transcript(each, transcript):
    wer = score_transcript(each.text, transcript, each.language, SETTINGS)
    changes = {
        "transcript": transcript,
        "scores": each.scores | {"wer": wer.value},
        "counts": {"wer": dict(wer.counts)},
    }
    return each.model_copy(update=changes | {"flags": tuple(sorted({*each.flags, *wer.flags}))})


def assert_same_rows(found, expected):
    """Transcripts and WER exactly; SIM within 1e-5."""
    assert [dict(each) | {"scores": None} for each in found] == [dict(each) | {"scores": None} for each in expected]
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-5)
        assert ours.scores.get("wer") == theirs.scores.get("wer")
