"""The usual caption metrics, in percent, from the MS COCO evaluation code, and the sentences that a caption is compared with."""

import io
import logging
import re
import shutil
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec
from itertools import product

from scene_reasoning.evaluation.truth import ChangeLabel

log = logging.getLogger(__name__)

_WORDINGS = {
    "add": ("A {new} {was} added.", "The {new} {was} added.", "A {new} {was} put there."),
    "remove": ("The {new} {was} removed.", "The {new} {was} taken away."),
    "move": ("The {new} {was} moved.",),
    "replace": ("The {old} {was} replaced by a {new}.",),
}
_TENSES = ("was", "has been")
"""The two captioners use different tenses, so the references have both."""
_MOST_PHRASES = 24


def _phrases(names: list[str], colors: list[str]) -> list[str]:
    return [f"{color} {name}".strip() for name, color in product(names, colors or [""])][:_MOST_PHRASES]


def references(label: ChangeLabel) -> list[str]:
    """The label's own captions, or else plain sentences made from its type, names and colours."""
    things = product(_phrases(label.names, label.colors), _phrases(label.old_names or [""], label.old_colors))
    forms = product(things, _WORDINGS[label.type], _TENSES)
    return label.captions or [wording.format(new=new, old=old, was=was) for (new, old), wording, was in forms]


def left_out() -> dict[str, str]:
    """The metrics that cannot be computed here, and why."""
    missing = {"SPICE": "it needs Stanford CoreNLP 3.6, which no package manager provides"}
    if find_spec("pycocoevalcap") is None:
        return dict.fromkeys(("BLEU-4", "ROUGE-L", "METEOR"), "pip install pycocoevalcap") | missing
    return missing if shutil.which("java") else {"METEOR": "it needs Java"} | missing


def caption_scores(captions: Sequence[str], references: Sequence[Sequence[str]], meteor: bool = True) -> dict[str, float]:
    """Each caption has one or more references. METEOR takes some seconds to start."""
    missing = left_out()
    if not captions or "BLEU-4" in missing:
        return {}
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.rouge.rouge import Rouge

    wanted = {index: [_words(one) for one in several] for index, several in enumerate(references)}
    given = {index: [_words(one)] for index, one in enumerate(captions)}
    with redirect_stdout(io.StringIO()):
        scores = {"BLEU-4": Bleu(4).compute_score(wanted, given)[0][3], "ROUGE-L": Rouge().compute_score(wanted, given)[0]}
    if meteor and "METEOR" not in missing:
        scorer = Meteor()
        try:
            scores["METEOR"] = scorer.compute_score(wanted, given)[0]
        except (OSError, ValueError):
            # The scorer still holds its lock, and its destructor would wait for that for ever.
            scorer.lock.release()
            log.warning("METEOR is left out: Java stopped. It needs 2 GB of memory.")
    return {name: 100 * float(score) for name, score in scores.items()}


def _words(caption: str) -> str:
    """Drops punctuation, which includes the bars and line ends that METEOR would read as commands."""
    return " ".join(re.findall(r"\w+", caption.lower()))
