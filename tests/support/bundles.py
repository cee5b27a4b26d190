"""Bundles of made-up rows, and forgeries of real ones."""

import hashlib
import json

import pytest
import yaml

from harness import api
from harness.bundle.archive import covered, id_of
from harness.bundle.contents import Facts
from harness.bundle.manifest import ExclusionIndex, parse_manifest
from harness.bundle.pins import ModelFile, ModelRecord
from harness.bundle.provenance import SetRecord, excluded_files
from harness.bundle.rows import Exclusion, Row, RowInput, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed
from harness.bundle.standing import listed_in, recognised
from harness.engine.plan import choose_models, make_plan
from harness.engine.provenance import make_provenance, run_record
from harness.engine.scoring import Scored
from harness.publishing.bundles import assemble, save
from harness.publishing.folders import sealed, write_folder
from harness.publishing.keys import read_private_key
from harness.publishing.signing import make_signature


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def rules_of(language, protocol="lemas", **settings):
    return make_plan(protocol, settings, ["wer"], {None: None}).languages[language]


def wer_of(text, heard, language="en", rules=None):
    return TRANSCRIPT_RULES["word-errors/1"](Transcribed(text, heard, language, rules or rules_of(language)))


def row(number, text="a b c d", heard=None, system="ours", language="en", sim=0.5, prompt=None, lost=False, **fields):
    """`made_up` works out its WER."""
    prompt = f"prompts/{number if prompt is None else prompt}.wav"
    audio = "/".join(str(part) for part in (system, fields.get("set"), fields.get("take"), f"u{number}.wav") if part)
    return Row(
        system=system,
        language=language,
        text=text,
        transcript=None if lost else text if heard is None else heard,
        inputs={
            "audio": RowInput(path=audio, sha256=None if lost else digest(audio)),
            "prompt": RowInput(path=prompt, sha256=digest(prompt)),
        },
        scores={} if lost else {"sim": sim},
        counts={},
        excluded=dict.fromkeys(["wer", "sim"] if lost else [], Exclusion(reason="missing-audio", declared=False)),
        **{"id": f"u{number}", "flags": ()} | fields,
    )


def made_up(rows, out=None, models="official", ratings=(), **fields):
    """The bundle that a run with these rows would write."""
    systems = {name: f"system-{number}" for number, name in enumerate(grouped(rows, lambda each: each.system))}
    sets = grouped(rows, lambda each: each.set)
    lists = {"utterances": "list.jsonl"} if None in sets else {"sets": {s: {"utterances": f"{s}.lst"} for s in sets}}
    document = {"format": 1, "name": "made up", "protocol": "lemas", **lists, "systems": systems}
    text = yaml.safe_dump(document | fields, sort_keys=False)
    manifest = parse_manifest(text, "made up")
    plan, rules = make_plan(manifest.protocol, manifest.settings, ["wer", "sim"], dict.fromkeys(sets)), manifest.exclude
    rows = [with_transcript(r, r.transcript, plan.languages[r.language]) if r.scores else r for r in rows]
    rows = with_copy_flags(_declared(rows, ExclusionIndex(rules)) if rules else rows)
    roles = sorted(plan.roles_for(next(iter(sets)), {each.language for each in rows}))
    records = {role: _pinned(choice.pin) for role, choice in choose_models(plan.protocol, roles, models, {}).items()}
    run = run_record(Scored(rows, 0, ["cpu"], ["fp32"]))
    files = [digest(listener) for listener in dict.fromkeys(rating.listener for rating in ratings)]
    provenance = make_provenance(manifest, plan, records, _set_records(rows), run, rows, files)
    return save(assemble(Facts(text, manifest, rows, ratings, provenance)), out)


def _pinned(pin):
    files = {name: ModelFile(size=file.size, sha256=file.sha256, source="made up") for name, file in pin.files.items()}
    return ModelRecord(name=pin.name, edition=len(pin.editions), revision=pin.revision, files=files)


def _set_records(rows):
    return [
        SetRecord(
            name=name,
            sha256=digest(f"list {name}"),
            rows=len({each.id for each in own}),
            recognised_as=recognised(listed_in(own)),
            metrics=["wer", "sim"],
            takes={each.system: each.take for each in own},
        )
        for name, own in grouped(rows, lambda each: each.set).items()
    ]


def _declared(rows, rules):
    changed = []
    for each in rows:
        reasons = {
            name: rules.reason_for(each.system, each.set, each.language, each.id, name) for name in ("wer", "sim")
        }
        declared = {name: Exclusion(reason=reason, declared=True) for name, reason in reasons.items() if reason}
        changed.append(each.model_copy(update={"excluded": each.excluded | declared}))
    return changed


def resealed(bundle, out, key, **changes):
    """Changed files under fresh checksums and a valid signature. `.json` files are edited as JSON."""
    files = covered(bundle.files)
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


def with_rows(bundle, rows, out, key, list_file=None):
    """A forgery that adds up: totals, provenance and report are all derived from the false rows."""
    changes = {"rows": len({each.id for each in rows})}
    if list_file:
        changes["sha256"] = hashlib.sha256(list_file.read_bytes()).hexdigest()
    sets, rows = [bundle.provenance.sets[0].model_copy(update=changes)], with_copy_flags(rows)
    provenance = bundle.provenance.model_copy(update={"sets": sets, "excluded_files": excluded_files(rows)})
    save(assemble(Facts(bundle.manifest_text, bundle.manifest, rows, bundle.ratings, provenance)), out)
    api.sign(out, key)
    assert api.verify(out, [key.with_suffix(".pub")]).passed
    return out


def with_transcript(each, transcript, rules=None):
    errors, flags = wer_of(each.spoken_text, transcript, each.language, rules)
    changes = {
        "transcript": transcript,
        "scores": {tables.WER: errors.rate} | {name: score for name, score in each.scores.items() if name != "wer"},
        "counts": each.counts | {tables.WER: errors._asdict()},
    }
    return each.model_copy(update=changes | {"flags": tuple(sorted({*each.flags, *flags}))})


def failed_checks(path, *keys):
    return [check.name for check in api.verify(path, keys).checks if check.outcome == "failed"]


def assert_same_rows(found, expected):
    """Transcripts and WER exactly; SIM within 1e-5. The folder of a system's audio may differ."""

    def facts(each):
        audio = each.inputs["audio"].model_copy(update={"path": each.inputs["audio"].path.rpartition("/")[2]})
        return dict(each) | {"scores": None, "inputs": each.inputs | {"audio": audio}}

    assert list(map(facts, found)) == list(map(facts, expected))
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-5)
        assert ours.scores.get("wer") == theirs.scores.get("wer")
