"""Hugging Face's Parquet and Arrow files, which may hold the audio itself."""

import io
import posixpath
import re
import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import BadInput, OutOfReach
from harness.files import sha256_bytes
from harness.inputs.columns import column_name
from harness.inputs.list_lines import AUDIO_PATH, MOST_ROWS, Fields, LineFault, too_many_rows
from harness.installation import home
from harness.writing import write_atomically

_PARQUET_START = b"PAR1"
_ARROW_FILE_START = b"ARROW1"
_ARROW_STREAM_START = b"\xff\xff\xff\xff"
_SUFFIXES_BY_START = {b"fLaC": ".flac", b"OggS": ".ogg", b"ID3": ".mp3", b"\xff": ".mp3"}
_ROWS_AT_ONCE = 64  # Each may hold megabytes of audio.
_HASH_LENGTH = 16
_LONGEST_STEM = 50


@dataclass(frozen=True, slots=True)
class EmbeddedClip:
    name: str  # Its path below the folder that `EmbeddedAudio` unpacks into.
    original_path: str | None  # Where it lay when the dataset was made.


def is_arrow_list(path: Path) -> bool:
    if not path.is_file():
        return False
    has_the_name = path.suffix.lower() in (".parquet", ".arrow")
    return has_the_name or _start_of(path).startswith((_PARQUET_START, _ARROW_FILE_START, _ARROW_STREAM_START))


def _start_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(len(_ARROW_FILE_START))


def _batches(path: Path) -> Iterator[Any]:
    if find_spec("pyarrow") is None:
        raise OutOfReach(f"{path}: reading Parquet and Arrow files needs pyarrow. Install it: pip install pyarrow")
    import pyarrow
    import pyarrow.parquet

    start = _start_of(path)
    try:
        with path.open("rb") as stream:
            if start.startswith(_PARQUET_START):
                table = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
                if table.metadata.num_rows > MOST_ROWS:
                    raise too_many_rows(path)
                yield from table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            elif start.startswith(_ARROW_FILE_START):
                reader = pyarrow.ipc.open_file(stream)
                yield from (reader.get_batch(number) for number in range(reader.num_record_batches))
            else:
                yield from pyarrow.ipc.open_stream(stream)
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(
            f"{path}: not a whole Parquet or Arrow file ({error}). "
            "Download it again; a clone without Git LFS holds only a pointer to it."
        ) from None


def _holds_audio(kind: Any) -> bool:
    """As the `datasets` library stores audio: a file's bytes with its path, or samples with their rate."""
    from pyarrow import types

    if types.is_struct(kind):
        members = {member.name for member in kind}
        return "bytes" in members or "path" in members or {"array", "sampling_rate"} <= members
    return bool(types.is_binary(kind) or types.is_large_binary(kind))


def _values(path: Path, column: Any) -> list[Any]:
    """Audio as it is stored, and plain values as text. Other values, such as an embedding, are never converted."""
    import pyarrow

    try:
        if _holds_audio(column.type):
            return list(column.to_pylist())
        if pyarrow.types.is_nested(column.type):
            return [[]] * len(column)
        return list(column.cast(pyarrow.large_string()).to_pylist())
    except UnicodeDecodeError:
        raise BadInput(f"{path}: a text in it is not UTF-8. Write the file again.") from None
    except pyarrow.ArrowException:
        return [[]] * len(column)


def _rows(path: Path) -> Iterator[tuple[int, Fields]]:
    number = 0
    for batch in _batches(path):
        names = [column_name(name) for name in batch.schema.names]
        if len(set(names)) < len(names):
            raise BadInput(f"{path}: a column appears twice.")
        for values in zip(*(_values(path, column) for column in batch.columns), strict=True):
            number += 1
            yield number, {name: value for name, value in zip(names, values, strict=True) if value is not None}


def _stored_audio(path: Path, number: int, cell: bytes | dict[str, Any]) -> tuple[bytes | None, str | None]:
    """A cell's audio as the bytes of a file, and the path that the cell gives."""
    if isinstance(cell, bytes):
        return cell, None
    original_path = cell.get("path") if isinstance(cell.get("path"), str) else None
    if isinstance(cell.get("bytes"), bytes):
        return cell["bytes"], original_path
    if cell.get("array") is None:
        return None, original_path
    try:
        return _wav_file(cell["array"], cell["sampling_rate"]), original_path
    except (ValueError, TypeError, struct.error):
        raise LineFault(path, number, "its audio must be an array of floats, with their rate") from None


def _wav_file(array: list[Any], rate: int) -> bytes:
    """Written by SciPy, since libsndfile puts the time into a file of floats and its hash would change."""
    from scipy.io import wavfile

    samples = np.asarray(array)
    if samples.ndim == 2 and len(samples) < samples.shape[1]:
        samples = samples.T  # The library puts channels first.
    if samples.ndim > 2 or samples.dtype.kind != "f":
        raise ValueError
    buffer = io.BytesIO()
    wavfile.write(buffer, int(rate), samples.astype(np.float32))
    return buffer.getvalue()


def _clip_name(data: bytes, original_path: str | None) -> str:
    """The file keeps its own name, by which a list is recognised, in a folder that is named for its content."""
    name = posixpath.basename((original_path or "").replace("\\", "/"))
    stem, suffix = posixpath.splitext(name)
    if not AUDIO_PATH.fullmatch(name):
        stem = name
        suffix = next((suffix for start, suffix in _SUFFIXES_BY_START.items() if data.startswith(start)), ".wav")
    safe_stem = re.sub(r"[^\w.+ -]", "_", stem).lstrip(". ")[:_LONGEST_STEM] or "audio"
    return f"{sha256_bytes(data)[:_HASH_LENGTH]}/{safe_stem}{suffix}"


def arrow_rows(path: Path) -> Iterator[tuple[int, Fields]]:
    """A cell of audio becomes an `EmbeddedClip` or, where the file holds only its path, that path."""
    for number, fields in _rows(path):
        for column, cell in fields.items():
            if isinstance(cell, bytes | dict):
                data, original_path = _stored_audio(path, number, cell)
                if data is None:
                    fields[column] = original_path or ""
                else:
                    fields[column] = EmbeddedClip(_clip_name(data, original_path), original_path)
        yield number, fields


@dataclass(frozen=True)
class EmbeddedAudio:
    """The audio in some columns of one list."""

    list_path: Path
    list_sha256: str
    columns: Collection[str]

    @cached_property
    def unpacked(self) -> Path:
        """The folder in the cache. A clip that is there from an earlier run is compared with the list, not trusted."""
        folder = home() / "cache" / "list-audio" / self.list_sha256[:_HASH_LENGTH]
        done = set()
        for number, fields in _rows(self.list_path):
            for column in self.columns:
                if not isinstance(fields.get(column), bytes | dict):
                    continue
                data, original_path = _stored_audio(self.list_path, number, fields[column])
                if data is None:
                    continue
                file = folder / _clip_name(data, original_path)
                if file not in done and not (file.is_file() and file.read_bytes() == data):
                    write_atomically(file, data, sync=False)
                done.add(file)
        return folder
