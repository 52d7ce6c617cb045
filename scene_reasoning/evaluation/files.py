"""Where `eval`, `report` and `export` write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from scene_reasoning.errors import SettingsError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}. Check the path, its permissions and the free space.") from None


def make_room(file: Path) -> None:
    """Finds out now, not after a long replay, whether a file can be written."""
    with writing(file):
        if file.is_dir():
            raise SettingsError(f"{file} is a folder. Name a file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=file.parent).close()


def write_whole(file: Path, text: str) -> None:
    """An earlier file stays until the new one is complete."""
    make_room(file)
    draft = file.with_name(f".{file.name}.part")
    with writing(file):
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
