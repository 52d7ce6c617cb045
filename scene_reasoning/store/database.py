"""The database file: its format version, its transactions and the lock of each role."""

import fcntl
import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from scene_reasoning.config import expanded
from scene_reasoning.errors import DamagedStoreError, StoreError

FORMAT = 3
APPLICATION = int.from_bytes(b"SCNR", "big")
SCHEMA = Path(__file__).parent.parent / "data" / "schema.sql"
_INDEX = 32768
"""The bytes of SQLite's shared index."""


class _Locks:
    """One `flock` for each role that this process has taken. The system frees them however the process ends."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, int] = {}

    def __contains__(self, role: str) -> bool:
        return role in self._held

    def claim(self, role: str, rival: str, shared: bool = False) -> None:
        if role in self._held:
            return
        handle = os.open(self._folder / f"{role}.lock", os.O_CREAT | os.O_WRONLY, 0o600)
        try:
            fcntl.flock(handle, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(handle)
            raise StoreError(f"{rival} already runs {role} on the store {self._folder}. Stop it, or use another store.") from None
        self._held[role] = handle

    def close(self) -> None:
        while self._held:
            os.close(self._held.popitem()[1])


class Database:
    """The store's SQLite file, through one connection that threads take in turn."""

    def __init__(self, folder: str | Path, create: bool) -> None:
        self.folder = expanded(folder)
        self._path = self.folder / "scene.db"
        self._turn = threading.RLock()
        self._locks = _Locks(self.folder)
        self._erased = False
        with self._explained("open"):
            if create and not self._path.exists():
                self._create()
            if not self._path.exists():
                raise StoreError(f"There is no store in {self.folder}. Make one with `replay` or the nodes, or check --store.")
            if not self._path.stat().st_size:
                raise self._emptied()
            writable = os.access(self.folder, os.W_OK) and os.access(self._path, os.W_OK)
            self._connection = self._connect(create) if writable else self._connect_read_only()
            try:
                if self._format() < FORMAT:
                    self._upgrade() if writable else self._upgrade_a_copy()
                # Pruning must not write as much as it frees, nor leave a long log behind.
                self._connection.executescript("PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 4000000;")
            except BaseException:
                self._connection.close()
                raise

    def _create(self) -> None:
        """Builds the file under another name, so that a scene.db without tables is always a sign of damage."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._setting_up():
            if self._path.exists():
                return
            for leftover in self.folder.glob("scene.db-*"):
                leftover.unlink()
            # SQLite gives its side files the database's permissions.
            (draft := self.folder / "scene.db-new").touch(0o600)
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.executescript(f"PRAGMA auto_vacuum = FULL; {_migration(0)} PRAGMA journal_mode = WAL;")
            draft.rename(self._path)

    def _connect(self, create: bool) -> sqlite3.Connection:
        connection = _connection(self._path.absolute().as_uri())
        # Sharing a store takes a side file. A command can do without it, so that it reads on a disk that is full.
        index = self.folder / "scene.db-shm"
        if not create and shutil.disk_usage(self.folder).free < _INDEX and not (index.exists() and index.stat().st_size >= _INDEX):
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        return connection

    def _connect_read_only(self) -> sqlite3.Connection:
        """SQLite needs both side files to read in step with a writer. Without them there is no writer, and no lock is needed."""
        uri = self._path.absolute().as_uri()
        if not (self.folder / "scene.db-wal").exists():
            return _connection(f"{uri}?immutable=1")
        if (self.folder / "scene.db-shm").exists():
            return _connection(f"{uri}?mode=ro")
        connection = _connection(f"{uri}?mode=ro&vfs=unix-none")
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        return connection

    def _emptied(self) -> StoreError:
        return StoreError(f"{self._path} is empty, so its history is lost. Restore it from a copy, or delete it to begin a new store.")

    def _format(self) -> int:
        if not self.rows("SELECT 1 FROM sqlite_master LIMIT 1"):
            raise self._emptied()
        if self.value("PRAGMA application_id") != APPLICATION:
            raise StoreError(f"{self._path} is another program's database. Choose another folder.")
        if (found := int(self.value("PRAGMA user_version"))) > FORMAT:
            raise StoreError(f"The store {self.folder} has format {found}, and this version reads up to {FORMAT}. Upgrade scene_reasoning.")
        return found

    @contextmanager
    def _setting_up(self) -> Iterator[None]:
        """The nodes start together, and only one may create or upgrade the store."""
        with (self.folder / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _upgrade(self) -> None:
        with self._setting_up():
            if (found := self._format()) < FORMAT:
                # A writer of the older version would go on writing the older format.
                with closing(_Locks(self.folder)) as locks:
                    for role in ("fusion", "captioning"):
                        locks.claim(role, "An older version")
                self._connection.executescript(_migration(found))

    def _upgrade_a_copy(self) -> None:
        """A read-only store of an older format is read from a temporary copy, which SQLite deletes however the process ends."""
        found = self._format()
        with closing(self._connection) as original:
            self._connection = _connection("")
            original.backup(self._connection)
        self._connection.executescript(f"{_migration(found)} PRAGMA query_only = ON;")

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            if "malformed" in str(cause):
                advice = "Restore it from a copy, or save what is whole with SQLite's `.recover`."
                raise DamagedStoreError(f"Cannot {action} the store {self.folder}: it is damaged. {advice}") from error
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
        """All of its writes are stored, or none. Inside another transaction, it is part of that one."""
        with self._turn:
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                with self._explained("write"), self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    yield self._connection
                if self._erased:
                    self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                if self._erased:
                    self._erased = False
                    self.rows("PRAGMA secure_delete = FAST")

    @contextmanager
    def erasing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that leaves no byte of what it deletes or replaces, in the file or in its log."""
        with self.transaction() as connection:
            self._erased = True
            self.rows("PRAGMA secure_delete = ON")
            yield connection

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

    def share(self, role: str) -> None:
        """Takes a role that others may have too, which keeps out only `alone`. A store that cannot be written needs no lock."""
        if os.access(self.folder, os.W_OK):
            with self._explained("write"):
                self._locks.claim(role, "Another process", shared=True)

    def claim(self, role: str) -> None:
        """Becomes the only one in a role."""
        with self._explained("write"):
            self._locks.claim(role, "Another process")

    @contextmanager
    def alone(self, *roles: str) -> Iterator[None]:
        """Keeps other processes out of these roles for a while."""
        with closing(_Locks(self.folder)) as locks:
            with self._explained("write"):
                for role in (role for role in roles if role not in self._locks):
                    locks.claim(role, "Another process")
            yield

    def close(self) -> None:
        with self._turn:
            self._connection.close()
            self._locks.close()


def _connection(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, timeout=30, isolation_level=None, check_same_thread=False, uri=True)
    # Damaged text must fail in the record that holds it, and not the whole query.
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _migration(found: int) -> str:
    """SQL that takes a store from a format to this version's, in one commit. Format 0 is an empty file."""
    parts = "".join(re.split(r"(?m)^-- Format \d+$", SCHEMA.read_text())[found:])
    return f"BEGIN; {parts} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; COMMIT;"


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
