"""Questions become programs, and programs become answers."""

from scene_reasoning.query.answerer import Answerer

__all__ = ["Answerer"]
