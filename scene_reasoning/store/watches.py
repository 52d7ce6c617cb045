"""The store's watches and alerts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.records import Alert, Watch
from scene_reasoning.store.database import Database

MOST_WATCHES = 100
_ALERTS = "SELECT id, watch, change, sentence, stamp FROM alerts"
_LARGEST = 2**63 - 1


class Progress(NamedTuple):
    """How far a watch has been checked."""

    snapshot: int
    waiting: str | None
    """The events that have yet to last long enough, as JSON. None before the first check."""


class NewAlert(NamedTuple):
    """An alert before it has an id. Alerts are numbered in the order of these fields."""

    snapshot: int
    change: int
    watch: int
    event: int
    sentence: str
    stamp: int


class WatchTables:
    """An alert and its watch's progress are stored in one commit, so that a kill neither loses an alert nor repeats one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def watches(self) -> list[Watch]:
        return [Watch(*row) for row in self._database.rows("SELECT id, rule, sentence FROM watches ORDER BY id")]

    def add(self, rule: str, sentence: str, reading: str, at: int) -> Watch:
        """Where a watch with the same reading stands already, returns that one."""
        with self._database.transaction() as connection:
            if same := connection.execute("SELECT id, rule, sentence FROM watches WHERE reading = ?", (reading,)).fetchone():
                return Watch(*same)
            if len(self.watches()) >= MOST_WATCHES:
                raise StoreError(f"There are {MOST_WATCHES} watches already. Remove one first.")
            added = connection.execute("INSERT INTO watches VALUES (NULL, ?, ?, ?, ?)", (at, rule, sentence, reading))
            return Watch(added.lastrowid or 0, rule, sentence)

    def remove(self, identity: int) -> Watch:
        """Its alerts stay."""
        with self._database.transaction() as connection:
            if not (watch := next((watch for watch in self.watches() if watch.id == identity), None)):
                raise StoreError(f"There is no watch {identity}. `watch list` gives the ids.")
            connection.execute("DELETE FROM watches WHERE id = ?", (identity,))
            connection.execute("DELETE FROM watch_progress WHERE watch = ?", (identity,))
            return watch

    def standing(self) -> list[tuple[int, str, Progress]]:
        """Each watch's id, reading and progress."""
        query = "SELECT id, reading, coalesce(p.snapshot, w.snapshot), waiting FROM watches w LEFT JOIN watch_progress p ON watch = id"
        return [(identity, reading, Progress(*progress)) for identity, reading, *progress in self._database.rows(query)]

    def advance(self, progress: Mapping[int, Progress], alerts: Sequence[NewAlert]) -> None:
        """Leaves out what another process has stored meanwhile, and the alerts of a watch that it has removed."""
        with self._database.transaction() as connection:
            current = {identity for identity, _, stored in self.standing() if identity in progress and stored[0] <= progress[identity][0]}
            connection.executemany("REPLACE INTO watch_progress VALUES (?, ?, ?)", [(one, *progress[one]) for one in current])
            connection.executemany(
                """INSERT INTO alerts (snapshot, change, watch, event, sentence, stamp)
                SELECT :snapshot, :change, :watch, :event, :sentence, :stamp
                WHERE NOT EXISTS (SELECT 1 FROM alerts WHERE watch = :watch AND event = :event)""",
                [alert._asdict() for alert in sorted(alerts) if alert.watch in current],
            )

    def alerts(self, at: int, since: int | None = None, after: int = 0) -> list[Alert]:
        """Those up to a snapshot that are later than a time and an id, oldest first."""
        bounds = [max(-_LARGEST, min(value, _LARGEST)) for value in (at, -_LARGEST if since is None else since, after)]
        return [Alert(*row) for row in self._database.rows(f"{_ALERTS} WHERE snapshot <= ? AND stamp > ? AND id > ? ORDER BY id", bounds)]

    def unpublished(self, most: int) -> list[Alert]:
        return [Alert(*row) for row in self._database.rows(f"{_ALERTS} WHERE NOT published ORDER BY id LIMIT ?", (most,))]

    def mark_published(self, alert: Alert) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE alerts SET published = 1 WHERE id = ?", (alert.id,))
