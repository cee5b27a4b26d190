"""Language names and tags, reduced to two-letter codes."""

import re

_NAMES = {
    "de": "german deutsch deu ger",
    "en": "english eng",
    "es": "spanish español spa",
    "fr": "french français fra fre",
    "id": "indonesian ind",
    "it": "italian italiano ita",
    "pt": "portuguese português por",
    "ru": "russian русский rus",
    "vi": "vietnamese vie",
    "zh": "chinese mandarin 中文 zho chi cmn",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def language_code(written: str) -> str:
    """`EN`, `en-US` and `English` are all `en`. The protocol decides whether it knows the result."""
    first = re.split(r"[-_ (]", written.strip().lower(), maxsplit=1)[0]
    return _CODES.get(first, first)
