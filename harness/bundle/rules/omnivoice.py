"""OmniVoice's text rules for the MiniMax set."""

import re
import unicodedata

from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.tables import code_points

_BRACKETS_WITH_A_DIGIT = re.compile(r"\([^)\d]*+\d[^)]*+\)")
_LAST_INNER_APOSTROPHE = re.compile(r"(?<!\S)(\S+)[‘’‛](?=\S)")
_MARKS = dict.fromkeys(code_points("omnivoice_spaced"), " ") | dict.fromkeys(code_points("omnivoice_deleted"), "")
_CHANGES = str.maketrans({**_MARKS, "\u0671": "\u0627"})


def normalised(text: str, unit: str, kind: str) -> str:
    """In some languages that it counts by character, each space is a token too, written `|`."""
    text = unicodedata.normalize("NFKC", text.replace("\u200d", " ") if kind == "-thai" else text).lower()
    text = re.sub("&lt;|&gt;|&nbsp", "", _BRACKETS_WITH_A_DIGIT.sub(" ", text))
    text = " ".join(_LAST_INNER_APOSTROPHE.sub(r"\1'", text).translate(_CHANGES).split())
    if kind == "-simplified":
        text = simplified(text)
    space = "|" if kind in ("-spaced", "-thai") else ""
    return " ".join(text.replace(" ", space)) if unit == "character" else text
