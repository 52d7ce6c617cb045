"""Extra training questions: those that the network must refuse, and everyday wordings of those that it may answer."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from scene_reasoning.errors import SettingsError
from scene_reasoning.networks.vqa.design import NOT_SEEN, ROLES, UNSUPPORTED
from scene_reasoning.query.parse.words import joined
from scene_reasoning.query.program import SAMES
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.sim.questions.families import COMPARISONS
from scene_reasoning.sim.questions.generator import Question
from scene_reasoning.sim.questions.wording import LINKS
from scene_reasoning.training.vqa.scans import Scan
from scene_reasoning.training.wordings import UNTAGGED, Example, Wordings

_TYPES = {operation: type for type, operation in COMPARISONS.items()} | {"exist": "exist", "count": "count", "identify": "query_label"}
_TYPES |= {kind: f"query_{kind}" for kind in ("color", "material", "shape")}
_TAGS = {UNTAGGED, "n", "attr", "not", "nearest", "in", *LINKS, *SAMES}
_OFTENER = dict.fromkeys(("exist", "count", "identify", "color", "where", "verify", "unsupported", "other"), 4.0)
_UNSEEN_SHARE = 0.2


def _worded(example: Example) -> Question | None:
    """One of the parser's examples as a question. If it is in scope it gets a type but no answer, since it is about no room."""
    text, tags = joined(word.text for word in example.words), {word.tag for word in example.words}
    if example.operation in ("verify", "choose") and not tags.isdisjoint(SAMES if example.operation == "verify" else {"attr"}):
        return None
    known = example.operation in _TYPES and tags <= _TAGS
    return Question(_TYPES[example.operation], text, "") if known else Question("", text, UNSUPPORTED)


def _unseen(scan: Scan, other: Scan, rng: random.Random) -> Question | None:
    """Another room's question about a kind of thing that this one lacks."""
    question = rng.choice(other.questions) if other.questions else None
    if not question or not question.type.startswith("query") or not question.roles or not question.roles[0]:
        return None
    noun, vocabulary = other.labels[question.roles[0][0]], load_vocabulary()
    if noun not in question.text or any(vocabulary.is_a(label, noun) for label in scan.labels if label):
        return None
    return Question("", question.text, NOT_SEEN, roles=((),) * ROLES)


def with_declines(scans: Sequence[Scan], share: float, files: Sequence[str], seed: str) -> Iterator[Scan]:
    if missing := [file for file in files if not Path(file).is_file()]:
        raise SettingsError(f"There are no wordings at {missing[0]}. Run this from the repository's top folder, or change `wordings`.")
    rng = random.Random(seed)
    english = sorted(
        {word for scan in scans[:20] for question in scan.questions for word in question.text.lower().split() if word.isalpha()}
    )
    examples = Wordings(map(Path, files), load_vocabulary(), [*english, "zebra"]).examples(_OFTENER, rng.getrandbits(32)) if files else None
    for scan in scans:
        added = []
        for _ in range(round(share * len(scan.questions))):
            if examples and rng.random() > _UNSEEN_SHARE:
                added.append(_worded(next(examples)))
            else:
                added.append(next(filter(None, (_unseen(scan, rng.choice(scans), rng) for _ in range(20))), None))
        yield replace(scan, questions=[*scan.questions, *filter(None, added)])
