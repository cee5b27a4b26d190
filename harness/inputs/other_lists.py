"""The lists that have no header: Seed-TTS, ZipVoice, LibriSpeech-PC, LJSpeech, Kaldi and MiniMax."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz import fuzz

from harness.errors import BadInput
from harness.inputs.data_folder import absolute, names_in
from harness.inputs.delimited import plain_rows
from harness.inputs.list_lines import AUDIO_PATH, LineFault, Numbered, filled_lines, read_lines

KALDI_PROMPTS = "prompt_wav.scp"

_SEED_TTS_LAYOUTS = {
    2: ("id", "text"),
    3: ("id", "text", "prompt"),
    4: ("id", "prompt_text", "prompt", "text"),
    5: ("id", "prompt_text", "prompt", "text", "reference"),
}
_SEED_TTS_ORDER = "The fields are: id|prompt text|prompt audio|text, or id|text|prompt audio, or id|text"
_LIBRISPEECH_ID = re.compile(r"(\d+)-(\d+)-\d+")
_LEAST_LIKENESS = 60  # Out of 100, between a text and the same text with its numbers spelt out.


def format_of(path: Path, first_line: str) -> str | None:
    """The layout that the file's name and first row point to. A Seed-TTS list has no such sign."""
    cells = [cell.strip(' "') for cell in first_line.rstrip('\t "').split("\t")]
    if len(cells) == 4 and AUDIO_PATH.fullmatch(cells[2]):
        return "zipvoice"
    if _is_librispeech_row(cells):
        return "librispeech-pc"
    if path.name == "text" and re.match(r"\s*[^\s|]+\s+[^\s|]", first_line):
        return "kaldi"
    if _minimax_voices(path).is_dir() and first_line.lstrip(' "').startswith(f"{path.stem}_"):
        return "minimax"
    if path.suffix.lower() == ".csv" and "|" in first_line:
        _, *rest = (cell.strip(' "') for cell in first_line.split("|"))
        return "seed-tts" if any(AUDIO_PATH.fullmatch(cell) for cell in rest) else "ljspeech"
    return None


def side_files(path: Path) -> list[Path]:
    """The files that are read with a list and bear on its scores, and so are pinned with it."""
    prompts = path.with_name(KALDI_PROMPTS)
    return [prompts] if path.name == "text" and prompts.is_file() else []


def _trimmed_rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Without the empty cells that a spreadsheet may add at the end of a row."""
    for number, cells in plain_rows(lines, delimiter):
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def seed_tts_rows(path: Path, lines: list[str]) -> Numbered:
    for number, cells in plain_rows(lines, "|"):
        if len(cells) not in _SEED_TTS_LAYOUTS:
            raise LineFault(path, number, f"{len(cells)} field(s). {_SEED_TTS_ORDER}; a text cannot hold a |")
        if len(cells) > 2 and not any(cells[1:]):
            raise LineFault(path, number, f"{cells[0]!r} stands alone, as a title would. Keep only the rows")
        fields = dict(zip(_SEED_TTS_LAYOUTS[len(cells)], cells, strict=True))
        for column in ("prompt", "reference"):
            if fields.get(column) and not AUDIO_PATH.fullmatch(fields[column]):
                cause = f"found {fields[column]!r} where an audio path belongs. {_SEED_TTS_ORDER}"
                advice = "For LJSpeech's id|text|normalised text, give the list's format as ljspeech"
                raise LineFault(path, number, f"{cause}; a text cannot hold a |. {advice}")
        if re.fullmatch(r"\S+", fields["text"]) and AUDIO_PATH.fullmatch(fields["text"]):
            raise LineFault(path, number, f"found the path {fields['text']} where the text belongs. {_SEED_TTS_ORDER}")
        yield number, fields


def zipvoice_rows(path: Path, lines: list[str]) -> Numbered:
    for number, cells in _trimmed_rows(lines, "\t"):
        if len(cells) != 4 or not AUDIO_PATH.fullmatch(cells[2]):
            raise LineFault(path, number, "expected an ID, prompt text, prompt audio and text, with tabs between")
        yield number, {"id": cells[0], "prompt_text": cells[1], "prompt": cells[2], "text": cells[3]}


def _is_librispeech_row(cells: list[str]) -> bool:
    return len(cells) == 6 and all(_LIBRISPEECH_ID.fullmatch(cells[place]) for place in (0, 3))


def _librispeech_path(utterance_id: str) -> str:
    return _LIBRISPEECH_ID.sub(r"test-clean/\1/\2/\g<0>.flac", utterance_id)


def librispeech_pc_rows(path: Path, lines: list[str]) -> Numbered:
    for number, cells in _trimmed_rows(lines, "\t"):
        if not _is_librispeech_row(cells):
            raise LineFault(path, number, "expected the ID, seconds and text of a prompt and then of a target")
        prompt_id, _, prompt_text, target_id, _, text = cells
        files = {"prompt": _librispeech_path(prompt_id), "reference": _librispeech_path(target_id)}
        yield number, {"id": target_id, "text": text, "prompt_text": prompt_text, **files}


def ljspeech_rows(path: Path, lines: list[str]) -> Numbered:
    """The text is the last field, which has its numbers and abbreviations spelt out as the speaker said them."""
    rows = plain_rows(lines, "|")
    _require_texts_in_the_third_field(path, [(number, cells) for number, cells in rows if len(cells) > 2])
    for number, cells in rows:
        text = cells[2] if len(cells) > 2 and cells[2] else "".join(cells[1:2])
        if len(cells) != len(rows[0][1]) or any(cells[3:]) or not text:
            cause = "expected LJSpeech's id|text|normalised text, or id|text, alike on every line"
            raise LineFault(path, number, f"{cause}. For another layout, number its columns: --columns id=1,text=2")
        recording = cells[0] if AUDIO_PATH.fullmatch(cells[0]) else f"{cells[0]}.wav"
        folder, _, name = recording.replace("\\", "/").rpartition("/")
        yield number, {"id": name, "text": text, "reference": f"{folder or 'wavs'}/{name}"}


def _require_texts_in_the_third_field(path: Path, rows: list[tuple[int, list[str]]]) -> None:
    """Other corpora keep a speaker or phonemes in the second or third field, and then only the user knows which."""
    unlike = []
    for number, (_, written, spoken, *_) in rows:
        if written and spoken and fuzz.ratio(written.lower(), spoken.lower()) < _LEAST_LIKENESS:
            unlike.append(number)
    if 2 * len(unlike) > len(rows):
        cause = "the third field is not the second with its numbers spelt out, as it is in LJSpeech's layout"
        advice = "Say which field is the text: --columns id=1,text=2 or --columns id=1,text=3"
        raise LineFault(path, unlike[0], f"{cause}. {advice}")


def _kaldi_pairs(path: Path, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in filled_lines(lines):
        key, *rest = line.strip().split(maxsplit=1)
        if not rest:
            raise LineFault(path, number, "expected an ID, a space, and the rest")
        yield number, key, rest[0]


def _prompt_texts(path: Path, delimiter: str | None) -> dict[str, str]:
    """From a file of keys and texts, if it is there. Only generating needs them, so a row may go without."""
    if not path.is_file():
        return {}
    pairs = (line.strip().split(delimiter, 1) for line in read_lines(path)[0])
    return {pair[0].strip(): pair[1] for pair in pairs if len(pair) == 2}


def kaldi_rows(path: Path, lines: list[str]) -> Numbered:
    prompts: dict[str, str] = {}
    for side in side_files(path):
        for number, key, prompt in _kaldi_pairs(side, read_lines(side)[0]):
            if prompt.endswith("|"):
                raise LineFault(side, number, "a command, where a path belongs. Commands are never run")
            if prompts.setdefault(key, prompt) != prompt:
                raise LineFault(side, number, f"the ID {key} has two prompts")
    prompt_texts = _prompt_texts(path.with_name("prompt_text"), None) if prompts else {}
    for number, key, text in _kaldi_pairs(path, lines):
        if prompts and key not in prompts:
            raise LineFault(path, number, f"{KALDI_PROMPTS} has no line for the ID {key}")
        yield (
            number,
            {"id": key, "text": text, "prompt": prompts.get(key, ""), "prompt_text": prompt_texts.get(key, "")},
        )


def _minimax_voices(path: Path) -> Path:
    return absolute(path).parent.parent / "speaker" / path.stem


def _minimax_prompt(path: Path, speaker: str) -> Path:
    folder = _minimax_voices(path) / speaker
    clips = [name for name in names_in(folder) if AUDIO_PATH.fullmatch(name)]
    if len(clips) != 1:
        raise BadInput(f"{folder} must hold one prompt, and holds {len(clips)}. Get the whole dataset.")
    return Path(os.path.relpath(folder / clips[0], absolute(path).parent))


def minimax_rows(path: Path, lines: list[str]) -> Numbered:
    """The set has no IDs, so each speaker's rows are counted from 1, as the Open TTS Leaderboard counts them."""
    counts: Counter[str] = Counter()
    prompts: dict[str, Path] = {}
    prompt_texts = _prompt_texts(_minimax_voices(path).with_name("prompt_text.txt"), "|")
    for number, cells in _trimmed_rows(lines, "|"):
        if len(cells) != 2 or not re.fullmatch(r"\w+", cells[0]):
            raise LineFault(path, number, "expected speaker|text, and no further column; a text cannot hold a |")
        speaker, text = cells
        if speaker not in prompts:
            prompts[speaker] = _minimax_prompt(path, speaker)
        counts[speaker] += 1
        prompt = {"prompt": prompts[speaker].as_posix(), "prompt_text": prompt_texts.get(prompts[speaker].name, "")}
        yield number, {"id": f"{speaker}_{counts[speaker]:03}", "text": text, **prompt}
