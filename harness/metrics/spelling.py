"""English words in the letters that the built-in aligner knows: A to Z and the apostrophe."""

import re
import unicodedata

_SMALL = (
    *("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "TEN", "ELEVEN", "TWELVE"),
    *("THIRTEEN", "FOURTEEN", "FIFTEEN", "SIXTEEN", "SEVENTEEN", "EIGHTEEN", "NINETEEN"),
)
_TENS = ("", "", "TWENTY", "THIRTY", "FORTY", "FIFTY", "SIXTY", "SEVENTY", "EIGHTY", "NINETY")
_GROUPS = ((10**9, "BILLION"), (10**6, "MILLION"), (1000, "THOUSAND"), (100, "HUNDRED"))
_MOST_DIGITS = 12


def spelled(word: str) -> str:
    """One word of a transcript, as spoken words with spaces between. Empty if it has no Latin letter or digit."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", word.replace("’", "'")) if not unicodedata.combining(c))
    said = re.sub(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", lambda match: f" {_number(match[0])} ", plain.upper())
    return " ".join(re.findall(r"[A-Z]+(?:'[A-Z]+)*", said))


def _number(written: str) -> str:
    whole, point, fraction = written.replace(",", "").partition(".")
    one_by_one = len(whole) > _MOST_DIGITS or whole.startswith("0")
    words = [_SMALL[int(digit)] for digit in whole] if one_by_one else [_cardinal(int(whole))]
    return " ".join([*words, *["POINT"] * len(point), *(_SMALL[int(digit)] for digit in fraction)])


def _cardinal(number: int) -> str:
    if number < len(_SMALL):
        return _SMALL[number]
    size, name = next((group for group in _GROUPS if number >= group[0]), (10, ""))
    count, rest = divmod(number, size)
    head = f"{_cardinal(count)} {name}" if name else _TENS[count]
    return f"{head} {_cardinal(rest)}" if rest else head
