"""The fields that an audit does not compare, each with its reason. docs/auditors.md shows the same lists.

Every other field of the rows and the provenance is compared, also one that is added later.
"""

from collections.abc import Mapping

from harness.audit.fields import Difference

OF_A_ROW = {
    "inputs.*.path": "Files are found by their hashes, wherever they lie",
}

OF_THE_PROVENANCE = {
    "runs": "When, where and with which software the author's run took place",
    "licences": "Notes that no number rests on",
    "imported": "Which tool's file the transcripts were imported from",
    "scoring_revision": "The audit scores by today's rules, and reports what they change",
    "sets.*.take_labels": "What the author's folders were called",
    "sets.*.neighbouring_audio": "What a shard saw of the other shards' files, which only `merge` reads",
    "plugins.*.name": "What the author's file or package was called; its hash identifies it",
    "models.*.files.*.source": "Where the author got a file, which its hash identifies",
}

OF_THE_MANIFEST = {
    "name": "A title",
    "systems": "What each system is called, and where its audio lay",
    "utterances": "Where the list lay; the provenance has its hash",
    "checksums": "Where the author's own checksums lay",
    "settings": "The provenance has the settings that were used, and the audit scores by those",
    "generation": "How the author says that each system was run",
    "exclude": "Which rows the author leaves out, and why; the standing shows them",
    "claims": "The numbers that the author quotes; `claims` judges them",
    "licences": "Notes that no number rests on",
}
"""The manifest is the author's input. `verify` holds the rows and the provenance to its other keys."""

DERIVED_BY_VERIFY = ("format", "parts", "our_choices")
"""Fields of the provenance that follow from the others by the rules of the bundle's own format."""


def is_listed(difference: Difference, fields: Mapping[str, str] | tuple[str, ...]) -> bool:
    return any(difference.is_under(pattern) for pattern in fields)
