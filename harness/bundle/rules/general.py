"""The text rules of the protocol `general`. They take out differences of writing that nobody could hear.

Combining marks stay, since the scripts of South and Southeast Asia write their vowels with them. The sets of
characters are those of Unicode 14, from `tables/`.
"""

import re
import unicodedata
from collections.abc import Mapping

from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.tables import code_points

Respellings = Mapping[int, str]

ARABIC: Respellings = {ord(alef): "ا" for alef in "أإآٱ"}  # Writers often leave the hamza out.
PERSIAN: Respellings = {ord("ي"): "ی", ord("ى"): "ی", ord("ك"): "ک"}  # As typed on an Arabic keyboard.
RUSSIAN: Respellings = {ord("Ё"): "Е", ord("ё"): "е"}
TURKIC: Respellings = {ord("I"): "ı"}  # The capital of i is İ.

_SERBIAN_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_SERBIAN_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š"
SERBIAN: Respellings = {
    ord(letter): latin
    for cyrillic, latin in zip(_SERBIAN_CYRILLIC, _SERBIAN_LATIN.split(), strict=True)
    for letter in (cyrillic, cyrillic.upper())
}

_APOSTROPHES = dict.fromkeys(map(ord, "’‘ʼʻ`´׳"), "'")
_OTHER_ENCODINGS = {
    "\u0e4d\u0e32": "\u0e33",  # NFKC takes the vowel AM of Thai and Lao apart.
    "\u0ecd\u0eb2": "\u0eb3",
    "\u09a4\u09cd\u200d": "\u09ce",  # The older encodings of Bengali's khanda ta and of Malayalam's chillus.
    "\u0d23\u0d4d\u200d": "\u0d7a",
    "\u0d28\u0d4d\u200d": "\u0d7b",
    "\u0d30\u0d4d\u200d": "\u0d7c",
    "\u0d32\u0d4d\u200d": "\u0d7d",
    "\u0d33\u0d4d\u200d": "\u0d7e",
    "\u0d15\u0d4d\u200d": "\u0d7f",
    "i\u0307": "i",  # What case folding makes of İ.
    "ş": "ș",  # Romanian is typed with either.
    "ţ": "ț",
    "٪": "%",
}
_OPTIONAL_MARKS = re.compile(
    "[\u0640\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed]"  # Arabic's vowel marks and stretched joins.
    "|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]"  # Hebrew's vowel points and accents.
    "|[\u055b\u055c\u055e]"  # Armenian's marks of emphasis and question, which stand inside a word.
    "|(?<=[\u0400-\u04ff])[\u0300\u0301]"  # Marks of stress on Cyrillic letters.
)
_THOUSANDS_SEPARATOR = re.compile("(?<=[0-9])[,.٬](?=[0-9]{3}(?![0-9]))")

_SPOKEN_SYMBOLS = code_points("general_currencies") | set("%‰&+=°@×÷")
_UNSEEN_AND_DIGITS = {
    **{ord(character): "" for character in code_points("general_unseen")},
    **{ord(zero) + digit: str(digit) for zero in code_points("general_zeros") for digit in range(10)},
}
_BETWEEN_WORDS = {
    **{ord(separator): " " for separator in code_points("general_separators") - {"'"}},
    **{ord(symbol): f" {symbol} " for symbol in _SPOKEN_SYMBOLS},
}


def folded(text: str, respellings: Respellings | None = None, to_simplified: bool = False) -> str:
    """The text in one letter case, width, encoding and script, and without its optional marks."""
    text = unicodedata.normalize("NFKC", text)
    text = text.translate(respellings or {}).casefold()
    for other, usual in _OTHER_ENCODINGS.items():
        text = text.replace(other, usual)
    text = unicodedata.normalize("NFC", text.translate(_UNSEEN_AND_DIGITS))
    text = _OPTIONAL_MARKS.sub("", text)
    return simplified(text) if to_simplified else text


def normalised(text: str, unit: str, respellings: Respellings | None = None, to_simplified: bool = False) -> str:
    text = folded(text.translate(_APOSTROPHES), respellings, to_simplified)
    text = _THOUSANDS_SEPARATOR.sub("", text)
    pieces = [piece.strip("'") for piece in text.translate(_BETWEEN_WORDS).split(" ")]
    words = [piece for piece in pieces if piece]
    return " ".join("".join(words) if unit == "character" else words)
