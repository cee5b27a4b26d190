"""The manifest of a bundle that joins others: what one run of all their systems and sets would have had."""

import itertools
from collections.abc import Sequence
from typing import Any

from harness.bundle.contents import Contents
from harness.bundle.manifest import MANIFEST_FORMAT, ExclusionRule, Manifest, SystemSpec, parse_manifest
from harness.errors import BadInput
from harness.inputs.manifests import manifest_text
from harness.records import Record


def manifest_of_all(bundles: Sequence[Contents]) -> tuple[str, Manifest]:
    first = bundles[0].manifest
    lists: dict[str | None, Any] = {}
    settings: dict[str, str] = {}
    models: dict[str, Any] = {}
    generation: dict[str, dict[str, str]] = {}
    claims = []
    for bundle in bundles:
        manifest = bundle.manifest
        for set_name, spec in manifest.lists.items():
            lists.setdefault(set_name, _written(spec))
        # A setting or a model that this bundle did not use must not be said of another that did.
        settings |= {name: value for name, value in manifest.settings.items() if name in bundle.provenance.settings}
        models |= {role: _written(spec) for role, spec in manifest.models.items() if role in bundle.provenance.models}
        for system, stated in manifest.generation.items():
            if generation.setdefault(system, stated) != stated:
                raise BadInput(f"The bundles' manifests disagree on how {system} was run, under `generation`.")
        only_set = next(iter(manifest.lists))
        claims += [claim.model_copy(update={"set": claim.set or only_set}) for claim in manifest.claims]
    licences = [note for bundle in bundles for note in bundle.manifest.licences]
    document = {
        "format": MANIFEST_FORMAT,
        "name": first.name,
        "protocol": first.protocol,
        **lists.get(None, {"sets": lists}),
        "systems": _systems(bundles),
        "generation": generation,
        "models": models,
        "checksums": first.checksums if all(bundle.manifest.checksums for bundle in bundles) else None,
        "exclude": [_written(rule) for rule in _exclusions(bundles)],
        "settings": settings,
        "claims": [_written(claim) for claim in dict.fromkeys(claims)],
        "licences": [_written(note) for note in dict.fromkeys(licences)],
    }
    text = manifest_text(document)
    return text, parse_manifest(text, "The merged manifest")


def _written(record: Record) -> dict[str, Any]:
    return record.model_dump(mode="json", exclude_defaults=True)


def _systems(bundles: Sequence[Contents]) -> dict[str, Any]:
    specs: dict[str, dict[str | None, SystemSpec]] = {}
    for bundle in bundles:
        for system, spec in bundle.manifest.systems.items():
            for set_name in bundle.manifest.lists:
                specs.setdefault(system, {}).setdefault(set_name, spec)
    systems = {}
    for system, by_set in specs.items():
        first, *others = by_set.values()
        if all(other == first for other in others):
            systems[system] = _written(first)
        elif any(spec.recordings for spec in by_set.values()):
            raise BadInput(f"{system} is the list's own recordings in only some of the bundles. Give it two names.")
        else:
            systems[system] = {"sets": {set_name: list(spec.takes_in(set_name)) for set_name, spec in by_set.items()}}
    return systems


def _exclusions(bundles: Sequence[Contents]) -> list[ExclusionRule]:
    """Each bundle's rules are narrowed to its own systems, sets and metrics, so that they leave out nothing new."""
    if all(bundle.manifest.exclude == bundles[0].manifest.exclude for bundle in bundles):
        return list(bundles[0].manifest.exclude)
    scopes = [_scope(bundle) for bundle in bundles]
    every = {field: {value for scope in scopes for value in scope[field]} for field in scopes[0]}
    rules = []
    for bundle, scope in zip(bundles, scopes, strict=True):
        for rule in bundle.manifest.exclude:
            choices = []
            for field, own in scope.items():
                selected = getattr(rule, field)
                if selected is not None:
                    choices.append([selected] if selected in own else [])
                else:
                    choices.append([None] if set(own) == every[field] else own)
            rules += [
                rule.model_copy(update=dict(zip(scope, each, strict=True))) for each in itertools.product(*choices)
            ]
    return list(dict.fromkeys(rules))


def _scope(bundle: Contents) -> dict[str, list[str | None]]:
    manifest = bundle.manifest
    return {"system": list(manifest.systems), "set": list(manifest.lists), "metric": list(bundle.provenance.metrics)}
