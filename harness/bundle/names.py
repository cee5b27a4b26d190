"""Languages and IDs in the one form in which they are compared, and any text in a form that is safe to show."""

import re
import unicodedata
from collections.abc import Collection

from harness.bundle.rules.tables import LANGUAGES, PROTOCOLS, latest_revisions

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
CONTROL_CHARACTER = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_AUDIO_SUFFIX = re.compile(f"({'|'.join(map(re.escape, AUDIO_SUFFIXES))})$", re.IGNORECASE)
_CODES = {name: code for code, language in LANGUAGES.items() for name in language.names}


def language_code(written: str) -> str:
    """`EN`, `en-US` and `English` are all `en`. The protocol decides whether it knows the result."""
    whole = written.strip().lower()
    first = re.split(r"[-_ (]", whole, maxsplit=1)[0]
    return _CODES.get(whole) or _CODES.get(first, first)


def why_not_a_language(code: str, known_languages: Collection[str]) -> str:
    """For a code that is not among those of the chosen protocol."""
    if code not in LANGUAGES:
        return (
            f"there is no language {code!r}. Give an ISO 639 code or an English name. With --protocol general, "
            "`other` stands for any language that has none here"
        )
    benchmarks = [name for name, protocol in PROTOCOLS.items() if protocol.is_benchmark and code in protocol.languages]
    advice = f"These protocols have {code}: {', '.join(latest_revisions(benchmarks))}. " if benchmarks else ""
    return (
        f"the protocol has no language {code!r}; it has {', '.join(known_languages)}. {advice}"
        "For any language that the recogniser knows, use --protocol general (`protocol: general` in a manifest)"
    )


def clean_id(written: str) -> str:
    return unicodedata.normalize("NFC", _AUDIO_SUFFIX.sub("", written.strip().replace("\\", "/")))


def visible(text: str) -> str:
    """Control characters, which could move a cursor or reverse a line, are written as escapes."""
    return CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
