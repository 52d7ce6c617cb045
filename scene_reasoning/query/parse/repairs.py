"""Puts right the network's known slips in a tree of spans, where the words leave no doubt."""

from collections.abc import Sequence
from itertools import pairwise

from scene_reasoning.query.parse.tagger import Span
from scene_reasoning.query.program import PLACES


def _last_noun(span: Span) -> Span | None:
    """The noun that ends it."""
    inner = _last_noun(span.children[-1]) if span.children and span.children[-1].start > span.start else None
    return inner or (span if span.tag == "n" else None)


def _flattened(spans: Sequence[Span]) -> list[Span]:
    return [each for span in spans for each in (span, *_flattened(span.children))]


def repaired(spans: Sequence[Span], words: Sequence[str]) -> list[Span]:
    kept, placed = list(spans), any(span.tag in PLACES for span in _flattened(spans))
    for span in _flattened(spans):
        # With no place to be an exception from, "besides" is a misspelt "beside".
        if span.tag == "except" and words[span.start] == "besides" and not placed and "else" not in words:
            span.tag = "beside"
        # "The first monitor" is no time.
        if span.tag == "t_first" and list(words[span.start - 1 : span.end]) == ["the", "first"]:
            span.tag = "detail" if any(other.tag == "n" and other.start == span.end for other in _flattened(spans)) else span.tag
    for previous, span in pairwise(spans):
        # Only "what else" makes "with the lamp" an exception. Otherwise it says which table.
        if span.tag == "except" and words[span.start] == "with" and "else" not in words and (noun := _last_noun(previous)):
            span.tag = "with"
            noun.children.append(span)
            kept.remove(span)
    return kept
