"""The store's record of what users have taught."""

from scene_reasoning.scene.lessons import Lesson
from scene_reasoning.store.database import Database


class LessonTable:
    """Append-only: a later lesson about the same object and field overrides an earlier one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, lesson: Lesson, at: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO lessons VALUES (NULL, ?, ?, ?, ?, ?)", (at, *lesson))

    def last(self) -> int:
        return self._database.value("SELECT max(id) FROM lessons") or 0

    def until(self, at: int) -> list[Lesson]:
        """Oldest first."""
        query = "SELECT object, field, word, is_kind FROM lessons WHERE snapshot <= ? ORDER BY id"
        return [Lesson(*row) for row in self._database.rows(query, (at,))]
