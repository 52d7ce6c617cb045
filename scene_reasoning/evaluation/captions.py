"""The usual caption metrics, in percent, from the MS COCO evaluation code."""

import io
import logging
import re
import shutil
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec

log = logging.getLogger(__name__)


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
            # Its destructor would wait for this lock for ever.
            scorer.lock.release()
            log.warning("METEOR is left out: Java stopped. It needs 2 GB of memory.")
    return {name: 100 * float(score) for name, score in scores.items()}


def _words(caption: str) -> str:
    """Punctuation goes, and with it the bars and line ends that METEOR would take for commands."""
    return " ".join(re.findall(r"\w+", caption.lower()))
