"""The optional parts of format 3. A bundle lists those that it uses, so that a later part needs no format 4.

A part is one or more fields or files that bundles without it do not have. Its fields are declared with
`omitted_if_none()`, so that a bundle which does not use it is written and read exactly as before.
"""

from collections.abc import Callable

from harness.bundle.contents import Facts


def _has_plugins(facts: Facts) -> bool:
    return facts.provenance.plugins is not None


def _has_stated_scores(facts: Facts) -> bool:
    imported = facts.provenance.imported
    return imported is not None and imported.scores is not None


def _has_hugging_face_models(facts: Facts) -> bool:
    return any(model.is_hugging_face for model in facts.provenance.models.values())


def _has_generation_records(facts: Facts) -> bool:
    return bool(facts.generations)


def _has_take_labels(facts: Facts) -> bool:
    return any(test_set.take_labels is not None for test_set in facts.provenance.sets)


def _has_neighbouring_audio(facts: Facts) -> bool:
    return any(test_set.neighbouring_audio is not None for test_set in facts.provenance.sets)


def _has_list_columns(facts: Facts) -> bool:
    return any(row.columns is not None for row in facts.rows)


def _has_requested_edits(facts: Facts) -> bool:
    return any(row.edit is not None for row in facts.rows)


def _is_merged(facts: Facts) -> bool:
    return facts.provenance.merged_bundles > 0


def _has_listening_tests(facts: Facts) -> bool:
    return bool(facts.listening)


PARTS: dict[str, Callable[[Facts], bool]] = {
    "plugins/1": _has_plugins,
    "requested-edits/1": _has_requested_edits,
    "stated-scores/1": _has_stated_scores,
    "hugging-face-models/1": _has_hugging_face_models,
    "generation/1": _has_generation_records,
    "listening-tests/1": _has_listening_tests,
    "take-labels/1": _has_take_labels,
    "merged/1": _is_merged,
    "list-columns/1": _has_list_columns,
    "neighbouring-audio/1": _has_neighbouring_audio,
}
"""Each part's name, with the test of whether a bundle uses it."""


def parts_used(facts: Facts) -> list[str]:
    return sorted(name for name, is_used in PARTS.items() if is_used(facts))
