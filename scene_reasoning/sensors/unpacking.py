"""Decompression within stated limits: of a bag's chunks and messages, and of files that are compressed as a whole."""

import bz2
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile, gettempdir
from typing import Any

import lz4.frame
from backports import zstd

from scene_reasoning.errors import SensorError

MOST_BYTES = 2**29
"""That a chunk or a message may unpack to. The largest image takes half."""
MOST_RATIO, ALWAYS_ALLOWED = 100, 2**30
"""A whole file may unpack to so many times its size, or to so many bytes if that is more. Camera images shrink to about a third."""
ZSTD_MAGIC, SQLITE = b"\x28\xb5\x2f\xfd", b"SQLite format 3\0"
_PIECE = 2**22
_UNPACKERS: dict[str, Any] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
    "gzip": partial(zlib.decompressobj, zlib.MAX_WBITS | 32),
}
DAMAGE = (RuntimeError, OSError, EOFError, zlib.error, zstd.ZstdError)
"""What damaged data raises. The first two are those of lz4 and bz2."""


def unpacked(compression: str, data: bytes | memoryview, size: int) -> memoryview:
    """As much as the data holds, and never more than its declared size."""
    if compression in ("", "none"):
        return memoryview(data)
    # To zlib, a limit of 0 is no limit.
    return memoryview(_UNPACKERS[compression]().decompress(data, max(1, min(size, MOST_BYTES))))


def unpacked_whole(compression: str, data: bytes | memoryview, size: int = MOST_BYTES) -> bytes:
    """All that the data holds, in one frame or several. It is refused as soon as it outgrows its declared size or the limit."""
    if compression in ("", "none"):
        return bytes(data)
    room, parts = min(size, MOST_BYTES), []
    while data:
        unpacker = _UNPACKERS[compression]()
        while not unpacker.eof:
            # In pieces, since lz4 takes at once all the memory that it is allowed.
            parts.append(part := unpacker.decompress(data, min(room + 1, _PIECE)))
            data, room = b"", room - len(part)
            if room < 0:
                raise SensorError(f"A compressed part of it holds more than it declares, or over {MOST_BYTES >> 20} MiB, so it is refused.")
            if not part and not unpacker.eof:
                raise EOFError("a compressed part of it ends early")
        data = unpacker.unused_data
    return b"".join(parts)


class BagFile:
    """One file of a bag, ready to read at `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def head(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(64)

    def has_journal(self) -> bool:
        """A recorder with SQLite's resilient preset leaves its last messages in a second file when it is killed."""
        journal = self.path.with_name(f"{self.path.name}-wal")
        return journal.is_file() and journal.stat().st_size > 0

    def database(self) -> sqlite3.Connection:
        mode = "mode=ro" if self.has_journal() else "immutable=1"
        return sqlite3.connect(f"{self.path.resolve().as_uri()}?{mode}", uri=True, check_same_thread=False)


class _Unpacked(BagFile):
    """A copy in the temporary folder that has no name there, so the system frees it however the process ends."""

    def __init__(self, packed: Path) -> None:
        with NamedTemporaryFile() as named:
            self._file = os.fdopen(os.dup(named.fileno()), "wb")
            # SQLite opens files only by name, so it connects while there is one.
            self._database = sqlite3.connect(f"{Path(named.name).as_uri()}?mode=ro", uri=True, check_same_thread=False)
        super().__init__(Path(f"/proc/self/fd/{self._file.fileno()}"))
        limit, room = max(ALWAYS_ALLOWED, MOST_RATIO * packed.stat().st_size), shutil.disk_usage(gettempdir()).free // 2
        with zstd.open(packed) as source, suppress(EOFError):
            while piece := source.read1(_PIECE):
                if (size := self._file.tell() + len(piece)) > limit:
                    raise SensorError(
                        f"{packed.name} unpacks to over {limit >> 20} MiB, the limit for its size. If you trust it, use `unzstd`."
                    )
                if size > room:
                    raise SensorError(
                        f"{packed.name} would fill over half of the free space in {gettempdir()}. Set TMPDIR to a larger disk."
                    )
                self._file.write(piece)
        self._file.flush()
        if self.head().startswith(SQLITE):
            # Turns off write-ahead logging, which would look for a second file by name.
            os.pwrite(self._file.fileno(), b"\1\1", 18)

    def __del__(self) -> None:
        self._file.close()

    def database(self) -> sqlite3.Connection:
        return self._database


_COPIES: dict[tuple[Path, int, int], _Unpacked] = {}


def identity(file: Path) -> tuple[Path, int, int]:
    """Changes when the file does."""
    status = file.stat()
    return file.resolve(), status.st_size, status.st_mtime_ns


def bag_file(file: Path) -> BagFile:
    """A file that is compressed as a whole is unpacked on first use, and the copy is kept until `release`."""
    if file.suffix != ".zstd":
        return BagFile(file)
    if (key := identity(file)) not in _COPIES:
        _COPIES[key] = _Unpacked(file)
    return _COPIES[key]


def release(keep: Iterable[Path] = ()) -> None:
    """Gives up the unpacked copies, except those of some files. One that is being read stays until that ends."""
    kept = {file.resolve() for file in keep}
    for key in [key for key in _COPIES if key[0] not in kept]:
        del _COPIES[key]
