"""OmniVoice's text rules for the MiniMax set."""

import re
import unicodedata

from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.tables import code_points

_BRACKETS_WITH_A_DIGIT = re.compile(r"\([^)\d]*+\d[^)]*+\)")
_LAST_INNER_APOSTROPHE = re.compile(r"(?<!\S)(\S+)[‘’‛](?=\S)")
_MARKS = dict.fromkeys(code_points("omnivoice_spaced"), " ") | dict.fromkeys(code_points("omnivoice_deleted"), "")
_CHANGES = str.maketrans({**_MARKS, "\u0671": "\u0627"})


def normalised(
    text: str,
    unit: str,
    *,
    to_simplified: bool = False,
    spaces_are_tokens: bool = False,
    joiners_are_spaces: bool = False,
) -> str:
    """In some of the languages that OmniVoice counts by character, each space is a token too, written `|`."""
    if joiners_are_spaces:
        text = text.replace("\u200d", " ")
    text = unicodedata.normalize("NFKC", text).lower()
    text = _BRACKETS_WITH_A_DIGIT.sub(" ", text)
    text = re.sub("&lt;|&gt;|&nbsp", "", text)
    text = _LAST_INNER_APOSTROPHE.sub(r"\1'", text)
    text = " ".join(text.translate(_CHANGES).split())
    if to_simplified:
        text = simplified(text)
    if unit == "word":
        return text
    return " ".join(text.replace(" ", "|" if spaces_are_tokens else ""))
