"""Test lists from the files that the LEMAS authors publish."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from pathlib import Path

from harness.errors import BadInput
from harness.files import sha256_bytes
from harness.inputs.list_lines import LineFault, read_lines

UTTERANCES_PER_LANGUAGE = 10

ListRow = dict[str, str]

_TARGET_KEY = re.compile(r".+--([a-z]{2})_.+")
_EDIT_MARK = re.compile(r"【([^】]*)】\s*/\s*【([^】]*)】")
_SAFE_KEY = re.compile(r"[a-z]{2}_[\w.-]+")


def _lines(path: Path) -> list[str]:
    return read_lines(path)[0]


def demo_rows(folder: Path, texts: Collection[str]) -> Iterator[ListRow]:
    """Each text file holds the prompt's transcript, then the text. Its name ends in the key of the text."""
    for name in sorted(texts):
        stem = Path(name).stem
        prompt_text, text = _lines(folder / name)[:2]
        language = _TARGET_KEY.sub(r"\1", stem)
        yield {"id": stem, "language": language, "text": text, "prompt": f"{name[:-4]}.mp3", "prompt_text": prompt_text}


def edit_rows(folder: Path) -> Iterator[ListRow]:
    """Each text file holds one line, with its edit marked 【original】/ 【replacement】."""
    for path in sorted(folder.glob("gt/*.txt")):
        marked = _lines(path)[0].strip()
        if not _EDIT_MARK.search(marked):
            raise LineFault(path, 1, "expected an edit marked as 【original】/ 【replacement】")
        texts = {"text": _EDIT_MARK.sub(r"\2", marked), "source_text": _EDIT_MARK.sub(r"\1", marked)}
        yield {"id": path.stem, "language": path.stem[:2], **texts, "source": f"gt/{path.stem}.mp3"}


def draw_utterances(metadata: Path, languages: Collection[str], seed: int) -> list[ListRow]:
    """Ten for each language. Ranked by a hash of the seed and the key, so that no library's version matters."""
    by_language: dict[str, dict[str, ListRow]] = defaultdict(dict)
    for number, line in enumerate(_lines(metadata), 1):
        if line.strip():
            try:
                fields = json.loads(line)
                entry = {name: fields[name].strip() for name in ("key", "file_name", "txt")}
            except (ValueError, LookupError, TypeError, AttributeError):
                raise LineFault(metadata, number, "expected a JSON object with key, file_name and txt") from None
            if not _SAFE_KEY.fullmatch(entry["key"]):
                raise LineFault(metadata, number, "expected a key such as de_abc-00001")
            by_language[entry["key"][:2]][entry["key"]] = entry
    drawn = []
    for language in languages:
        keys = sorted(by_language[language], key=lambda key: sha256_bytes(f"{seed} {key}".encode()))
        if len(keys) < UTTERANCES_PER_LANGUAGE:
            raise BadInput(
                f"{metadata} has {len(keys)} utterance(s) in {language}; the list needs ten. Get the whole set."
            )
        drawn += [by_language[language][key] for key in keys[:UTTERANCES_PER_LANGUAGE]]
    return drawn


def prompt_path(utterance: ListRow) -> str:
    return f"prompts/{utterance['key']}{Path(utterance['file_name']).suffix}"


def balanced_pairs(languages: int) -> Iterator[tuple[int, int]]:
    """Every pair of a text and a prompt, by their places among the drawn utterances, in an order that keeps balance.

    Each ten pairs have a text and a prompt in each language. Each hundred have each text, each prompt and each pair
    of languages once, and one prompt with its own text, as in the whole list.
    """
    size = UTTERANCES_PER_LANGUAGE
    for utterance_shift, language_shift, text, language in product(
        range(size), range(languages), range(size), range(languages)
    ):
        prompt_language = (language + text + language_shift) % languages
        prompt = (language + utterance_shift + language_shift) % size
        yield language * size + text, prompt_language * size + prompt


def crossed_rows(utterances: Sequence[ListRow], rows: int | None = None) -> Iterator[ListRow]:
    """Every prompt with every text, or a balanced part of that with `rows` rows."""
    pairs = balanced_pairs(len(utterances) // UTTERANCES_PER_LANGUAGE)
    for target_place, prompt_place in sorted(islice(pairs, rows)):
        target = utterances[target_place]
        prompt = utterances[prompt_place]
        yield {
            "id": f"{prompt['key']}--{target['key']}",
            "language": target["key"][:2],
            "text": target["txt"],
            "prompt": prompt_path(prompt),
            "prompt_text": prompt["txt"],
        }
