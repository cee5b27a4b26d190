"""Other projects' lists, which have no header: ZipVoice, LibriSpeech-PC, Kaldi and MiniMax."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness.errors import BadInput
from harness.inputs.data_folder import absolute, names_in
from harness.inputs.list_lines import AUDIO_PATH, LineFault, Numbered, read_lines

KALDI_PROMPTS = "prompt_wav.scp"

_LIBRISPEECH_ID = re.compile(r"(\d+)-(\d+)-\d+")


def _filled(lines: list[str]) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _tabbed(line: str) -> list[str]:
    """Quotation marks are ordinary characters here. A spreadsheet may add empty cells at the end."""
    return [cell.strip() for cell in line.rstrip().split("\t")]


def read_other_list(path: Path, lines: list[str]) -> Numbered | None:
    """None unless the file's name or its first row is that of one of these."""
    first = next((line for _, line in _filled(lines)), "")
    cells = _tabbed(first)
    if len(cells) == 4 and AUDIO_PATH.fullmatch(cells[2]):
        return _zipvoice(path, lines)
    if len(cells) == 6 and _LIBRISPEECH_ID.fullmatch(cells[0]) and _LIBRISPEECH_ID.fullmatch(cells[3]):
        return _librispeech_pc(path, lines)
    if path.name == "text" and re.match(r"\s*[^\s|]+\s+[^\s|]", first):
        return _kaldi(path, lines)
    if _minimax_voices(path).is_dir() and first.startswith(f"{path.stem}_"):
        return _minimax(path, lines)
    return None


def side_files(path: Path) -> list[Path]:
    """Those that are read with a list, and pinned with it."""
    prompts = path.with_name(KALDI_PROMPTS)
    return [prompts] if path.name == "text" and prompts.is_file() else []


def _zipvoice(path: Path, lines: list[str]) -> Numbered:
    for number, line in _filled(lines):
        cells = _tabbed(line)
        if len(cells) != 4 or not AUDIO_PATH.fullmatch(cells[2]):
            raise LineFault(path, number, "expected an ID, prompt text, prompt audio and text, with tabs between")
        yield number, {"id": cells[0], "prompt": cells[2], "text": cells[3]}


def _librispeech_pc(path: Path, lines: list[str]) -> Numbered:
    for number, line in _filled(lines):
        cells = _tabbed(line)
        if len(cells) != 6 or not (_LIBRISPEECH_ID.fullmatch(cells[0]) and _LIBRISPEECH_ID.fullmatch(cells[3])):
            raise LineFault(path, number, "expected the ID, seconds and text of a prompt and then of a target")
        prompt, reference = (_LIBRISPEECH_ID.sub(r"test-clean/\1/\2/\g<0>.flac", cells[at]) for at in (0, 3))
        yield number, {"id": cells[3], "text": cells[5], "prompt": prompt, "reference": reference}


def _kaldi_pairs(path: Path, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in _filled(lines):
        key, *rest = line.strip().split(maxsplit=1)
        if not rest:
            raise LineFault(path, number, "expected an ID, a space, and the rest")
        yield number, key, rest[0]


def _kaldi(path: Path, lines: list[str]) -> Numbered:
    prompts: dict[str, str] = {}
    for side in side_files(path):
        for number, key, prompt in _kaldi_pairs(side, read_lines(side)[0]):
            if prompt.endswith("|"):
                raise LineFault(side, number, "a command, where a path belongs. Commands are never run")
            if prompts.setdefault(key, prompt) != prompt:
                raise LineFault(side, number, f"the ID {key} has two prompts")
    for number, key, text in _kaldi_pairs(path, lines):
        if prompts and key not in prompts:
            raise LineFault(path, number, f"{KALDI_PROMPTS} has no line for the ID {key}")
        yield number, {"id": key, "text": text, "prompt": prompts.get(key, "")}


def _minimax_voices(path: Path) -> Path:
    return absolute(path).parent.parent / "speaker" / path.stem


def _minimax(path: Path, lines: list[str]) -> Numbered:
    """The set has no IDs, so each speaker's rows are counted from 1, as the Open TTS Leaderboard counts them."""
    counts: Counter[str] = Counter()
    prompts: dict[str, str] = {}
    for number, line in _filled(lines):
        speaker, bar, text = (part.strip() for part in line.partition("|"))
        if not bar or not re.fullmatch(r"\w+", speaker):
            raise LineFault(path, number, "expected speaker|text")
        if speaker not in prompts:
            folder = _minimax_voices(path) / speaker
            clips = [name for name in names_in(folder) if AUDIO_PATH.fullmatch(name)]
            if len(clips) != 1:
                raise BadInput(f"{folder} must hold one prompt, and holds {len(clips)}. Get the whole dataset.")
            prompts[speaker] = Path(os.path.relpath(folder / clips[0], absolute(path).parent)).as_posix()
        counts[speaker] += 1
        yield number, {"id": f"{speaker}_{counts[speaker]:03}", "text": text, "prompt": prompts[speaker]}
