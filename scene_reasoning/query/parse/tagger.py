"""Runs the parser's network: a question's operation, and a tree of its tagged spans."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from scene_reasoning.errors import ModelError
from scene_reasoning.query.program import PLACES, SIDES
from scene_reasoning.scene.frame import Array

SHIPPED = Path(__file__).parents[2] / "data" / "parser.onnx.gz"
MOST_PIECES = 128
_CARRYING = frozenset({"holding", "holds", "supporting", "supports", "carrying", "carries", "up", "has"})
"""After these comes what is carried, as in "what is supporting the monitor?"."""
_ARTICLES = frozenset({"the", "a", "an", "my", "our", "your"})


@dataclass(eq=False)
class Span:
    """A run of words with one tag, and the spans that depend on it."""

    tag: str
    start: int
    end: int
    children: list["Span"] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    """What the tagger makes of a sentence."""

    words: Sequence[str]
    operations: Sequence[tuple[str, float]]
    """The three likeliest, with their probabilities."""
    spans: Sequence[Span]
    """Those that depend on no other, in order."""
    confidence: float
    """In the least certain span."""


class Pieces:
    """Cuts words into the encoder's word pieces."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.ids = {piece: index for index, piece in enumerate(pieces)}
        self._tokenizer = Tokenizer(models.WordPiece(self.ids, unk_token="[UNK]"))
        self._tokenizer.normalizer = normalizers.BertNormalizer()
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._tokenizer.post_processor = processors.BertProcessing(("[SEP]", self.ids["[SEP]"]), ("[CLS]", self.ids["[CLS]"]))

    def __call__(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The pieces, and where the root and each word start among them."""
        encoded = self._tokenizer.encode(list(words), is_pretokenized=True)
        first = {word: index for index, word in reversed(list(enumerate(encoded.word_ids)))}
        return encoded.ids, [0, *(first.get(word, 0) for word in range(len(words)))]


def _softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _may_depend(child: Span, parent: Span) -> bool:
    """Nouns hang from relations, and all else but times and numbers from nouns."""
    if child.tag in ("n", "not"):
        return parent.tag not in ("n", "not", "num", "detail", "use") and not parent.tag.startswith("t_")
    return parent.tag == "n" and child.tag != "num" and not child.tag.startswith("t_")


def _is_object_of(noun: Span, relation: Span, words: Sequence[str]) -> bool:
    """Whether it comes straight after a preposition, as in "above the top shelf"."""
    follows = relation.end <= noun.start and _ARTICLES.issuperset(words[relation.end : noun.start])
    return noun.tag == "n" and relation.tag in (PLACES - SIDES) | {"nearest"} and follows and words[relation.end - 1] not in _CARRYING


def _is_above(span: Span, other: Span | None, parents: dict[Span, Span | None]) -> bool:
    while other is not None and other is not span:
        other = parents.get(other)
    return other is span


def _tree(spans: list[Span], links: Array, words: Sequence[str]) -> list[Span]:
    """Joins the spans by their likeliest links that make no circle."""
    offers: list[tuple[float, Span, Span | None]] = []
    for child in spans:
        votes = links[child.start + 1 : child.end + 1].mean(axis=0)
        offers.append((float(votes[0]), child, None))
        for other in spans:
            if other is not child and _may_depend(child, other):
                offers.append((float(votes[other.start + 1 : other.end + 1].sum()), child, other))
    parents: dict[Span, Span | None] = {}
    for _, child, parent in sorted(offers, key=lambda offer: -offer[0]):
        if child not in parents and not _is_above(child, parent, parents):
            parents[child] = parent
    for relation, noun in pairwise(spans):
        if _is_object_of(noun, relation, words) and not any(parent is relation and span.tag == "n" for span, parent in parents.items()):
            parents[noun] = parents[noun] if _is_above(noun, relation, parents) else relation
    for span in spans:
        if owner := parents[span]:
            owner.children.append(span)
    return [span for span in spans if parents[span] is None]


class Tagger:
    """Intent classification, slot tagging and dependency parsing with one MiniLM encoder in ONNX Runtime."""

    def __init__(self, path: Path = SHIPPED) -> None:
        import onnxruntime

        try:
            model = gzip.decompress(path.read_bytes())
        except (OSError, EOFError) as error:
            raise ModelError(f"Cannot read the question parser {path}: {error}. Reinstall the package.") from None
        options = onnxruntime.SessionOptions()
        # A sentence is too little work to share, and a second thread would spin against the cameras.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        lists = {key: json.loads(value) for key, value in self._session.get_modelmeta().custom_metadata_map.items()}
        self._operations, self._tags = lists["operations"], lists["tags"]
        self.pieces = Pieces(lists["pieces"])
        self.words: list[str] = lists["words"]
        """The words that questions are made of, commonest first."""

    def read(self, words: Sequence[str]) -> Reading | None:
        """None if there are too many words."""
        pieces, starts = self.pieces(words)
        if len(pieces) > MOST_PIECES:
            return None
        outputs = self._session.run(None, {"pieces": np.array([pieces], np.int64), "starts": np.array([starts], np.int64)})
        operations, tags, links = (_softmax(output[0]) for output in outputs)
        spans, sure, start = [], 1.0, 0
        for tag, run in groupby(tags[1:].argmax(axis=1)):
            end = start + len(list(run))
            if tag:
                spans.append(Span(self._tags[tag], start, end))
                sure = min(sure, 0.5 + float(tags[start + 1 : end + 1, tag].max()) / 2)
            start = end
        likeliest = [(self._operations[index], float(operations[index])) for index in np.argsort(-operations)[:3]]
        return Reading(words, likeliest, _tree(spans, links, words), sure)
