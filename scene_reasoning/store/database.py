"""The database file: its format version, its transactions and the lock of each role."""

import fcntl
import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from scene_reasoning.config import expanded
from scene_reasoning.errors import StoreError

FORMAT = 3
APPLICATION = int.from_bytes(b"SCNR", "big")
SCHEMA = Path(__file__).parent.parent / "data" / "schema.sql"
_INDEX = 32768
"""The bytes of SQLite's shared index."""


class _Locks:
    """The system frees them however the process ends."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, int] = {}

    def claim(self, role: str, rival: str) -> None:
        if role in self._held:
            return
        handle = os.open(self._folder / f"{role}.lock", os.O_CREAT | os.O_WRONLY, 0o600)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(handle)
            raise StoreError(f"{rival} already runs {role} on the store {self._folder}. Stop it, or use another store.") from None
        self._held[role] = handle

    def close(self) -> None:
        while self._held:
            os.close(self._held.popitem()[1])


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, folder: str | Path, create: bool) -> None:
        self.folder = expanded(folder)
        self._turn = threading.RLock()
        self._locks = _Locks(self.folder)
        path = self.folder / "scene.db"
        with self._explained("open"):
            if create:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                # SQLite gives its side files the database's permissions.
                with suppress(FileExistsError):
                    path.touch(0o600, exist_ok=False)
            elif not path.exists():
                raise StoreError(f"There is no store in {self.folder}. Make one with `replay` or the nodes, or check --store.")
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
            try:
                # Sharing a store takes a side file. A command can do without it, so that it reads on a disk that is full.
                index = self.folder / "scene.db-shm"
                if not create and shutil.disk_usage(self.folder).free < _INDEX and not (index.exists() and index.stat().st_size >= _INDEX):
                    self._connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._check_format()
            except BaseException:
                self._connection.close()
                raise

    def _check_format(self) -> None:
        if self._format() < FORMAT:
            self._upgrade()
        # Pruning must not write as much as it frees, nor leave a long log behind.
        self._connection.executescript("PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 4000000;")

    def _format(self) -> int:
        """0 for a database that is still empty."""
        if not self.rows("SELECT 1 FROM sqlite_master LIMIT 1"):
            return 0
        if self.value("PRAGMA application_id") != APPLICATION:
            raise StoreError(f"{self.folder / 'scene.db'} is another program's database. Choose another folder.")
        if (found := int(self.value("PRAGMA user_version"))) > FORMAT:
            raise StoreError(f"The store {self.folder} has format {found}, and this version reads up to {FORMAT}. Upgrade scene_reasoning.")
        return found

    def _upgrade(self) -> None:
        """Makes the tables that are missing, in one commit."""
        # The nodes start together, and SQLite does not wait its turn to change the journal mode.
        with (self.folder / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if (found := self._format()) == FORMAT:
                return
            if found:
                # A writer of the older version would go on writing the older format.
                with closing(_Locks(self.folder)) as locks:
                    for role in ("fusion", "captioning"):
                        locks.claim(role, "An older version")
            else:
                self._connection.executescript("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;")
            parts = "".join(re.split(r"(?m)^-- Format \d+$", SCHEMA.read_text())[found:])
            self._connection.executescript(f"BEGIN; {parts} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; COMMIT;")

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"Cannot {action} the store {self.folder}: {cause}. Check the folder, its permissions and the free space."
            ) from error

    def rows(self, query: str, values: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        with self._turn, self._explained("read"):
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, values: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(query, values)
        return found[0][0] if found else None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of its writes are stored, or none."""
        with self._turn, self._explained("write"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def size(self) -> int:
        """The bytes in use."""
        query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        return int(self.value(query))

    def room(self) -> int:
        """The bytes that are free, on the disk and within the file."""
        with self._explained("read"):
            within = self.value("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
            return shutil.disk_usage(self.folder).free + int(within)

    def flush(self) -> None:
        """Empties the log into the file, as far as readers allow, so that the next commit needs no more of the disk."""
        self.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def shrink(self) -> None:
        """Gives freed space back to the disk. A store made in format 1 is rewritten for that once, if there is room for the copies."""
        with self._turn, self._explained("write"):
            if not self.value("PRAGMA auto_vacuum") and shutil.disk_usage(self.folder).free > 3 * self.size():
                self._connection.executescript("PRAGMA auto_vacuum = FULL; VACUUM;")
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def claim(self, role: str) -> None:
        """Becomes the only one in a role."""
        with self._explained("write"):
            self._locks.claim(role, "Another process")

    def close(self) -> None:
        with self._turn:
            self._connection.close()
            self._locks.close()


def extend_runs(connection: sqlite3.Connection, table: str, ids: Sequence[int], snapshot: int) -> None:
    """Notes in one of the `_runs` tables that these were seen in a snapshot."""
    for one in ids:
        latest = f"first = (SELECT max(first) FROM {table} WHERE id = :id)"
        values = {"id": one, "snapshot": snapshot}
        if not connection.execute(
            f"UPDATE {table} SET last = :snapshot WHERE id = :id AND {latest} AND last = :snapshot - 1", values
        ).rowcount:
            connection.execute(f"INSERT INTO {table} VALUES (:id, :snapshot, :snapshot)", values)


def last_seen(table: str, column: str) -> str:
    """SQL for the last snapshot up to :at in which the thing with the id in `column` was seen."""
    return f"(SELECT min(last, :at) FROM {table} run WHERE run.id = {column} AND first <= :at ORDER BY first DESC LIMIT 1)"
