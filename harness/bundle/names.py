"""Languages and IDs in the one form in which they are compared, and any text in a form that is safe to show."""

import re
import unicodedata

from harness.bundle.rules.tables import LANGUAGES

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
CONTROL_CHARACTER = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_AUDIO_SUFFIX = re.compile(f"({'|'.join(map(re.escape, AUDIO_SUFFIXES))})$", re.IGNORECASE)
_CODES = {name: code for code, language in LANGUAGES.items() for name in language.names}


def language_code(written: str) -> str:
    """`EN`, `en-US` and `English` are all `en`. The protocol decides whether it knows the result."""
    first = re.split(r"[-_ (]", written.strip().lower(), maxsplit=1)[0]
    return _CODES.get(first, first)


def clean_id(written: str) -> str:
    return unicodedata.normalize("NFC", _AUDIO_SUFFIX.sub("", written.strip().replace("\\", "/")))


def visible(text: str) -> str:
    """Control characters, which could move a cursor or reverse a line, are written as escapes."""
    return CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
