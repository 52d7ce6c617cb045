"""Writing files and folders so that a reader, or a run after a crash, never finds half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from scene_reasoning.errors import SettingsError


def absolute(path: str | Path) -> Path:
    """Expands `~` but follows no link, so a link keeps its own name."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


@contextmanager
def atomic_write(path: Path, private: bool = False) -> Iterator[Path]:
    """Gives a scratch path at which to write a file or a folder, and renames it to `path` if the block ends without an error.

    What is `private` only its owner can read. So can the scratch folder, so there is no moment at which others could.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        yield (draft := Path(scratch, path.name))
        for part in (draft, *draft.rglob("*")) if private else ():
            part.chmod(0o700 if part.is_dir() else 0o600)
        draft.replace(path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write `path` into an error for the user."""
    try:
        yield
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}. Check the path, its permissions and the free space.") from None


def make_room(file: Path) -> None:
    """Makes the file's folder, and checks that the file can be written. Call it before long work."""
    with writing(file):
        if file.is_dir():
            raise SettingsError(f"{file} is a folder. Name a file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=file.parent).close()


def write_whole(file: Path, text: str) -> None:
    """Writes UTF-8 text. An earlier file stays until the new one is complete."""
    with writing(file), atomic_write(file) as draft:
        draft.write_text(text, encoding="utf-8")
