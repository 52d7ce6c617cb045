"""Puts the question engine's descriptions into English. The templates are model-written."""

import random
import re

from scene_reasoning.query.program import DEGREES, Condition, Things
from scene_reasoning.scene.english import plural, with_article
from scene_reasoning.scene.vocabulary import load_vocabulary

LINKS = {
    "on": ("on", "standing on", "on top of"), "under": ("under", "below"), "above": ("above",), "near": ("near", "close to"),
    "beside": ("next to", "beside"), "left": ("left of", "to the left of"), "right": ("right of", "on the right side of"),
    "front": ("in front of",), "behind": ("behind",), "big": ("bigger than", "larger than"), "small": ("smaller than",),
    "high": ("higher than",), "low": ("lower than",),
}  # fmt: skip
_FREE_LINKS = {
    "on": ("sitting on", "resting on", "lying on", "atop"), "under": ("beneath", "underneath"), "above": ("over",),
    "near": ("close by", "not far from", "in the vicinity of"), "beside": ("alongside", "adjacent to", "by"),
    "left": ("on the left side of", "on the left of"), "right": ("to the right of", "on the right of"), "behind": ("in back of",),
    "big": ("bulkier than",), "small": ("less bulky than",), "high": ("higher up than",), "low": ("lower down than",),
    "nearest": ("nearest to", "closest to", "nearest"),
}  # fmt: skip
_ADJECTIVES = {"wood": "wooden"}
_TEMPLATES = {
    "exist": ("Is there {a}?", "Are there any {many}?", "Does the room contain {a}?", "Can you find any {many}?"),
    "exist either": ("Is there either {a} or {a2}?", "Are there any {many} or {many2}?"),
    "count": ("How many {many} are there?", "What is the number of {many}?", "What number of {many} can be seen?"),
    "count either": ("How many objects are either {many} or {many2}?", "What number of things are {many} or {many2}?"),
    "equal_integer": ("Are there as many {many} as {many2}?", "Is the number of {many} equal to the number of {many2}?"),
    "greater_than": ("Are there more {many} than {many2}?", "Is the number of {many} greater than the number of {many2}?"),
    "less_than": ("Are there fewer {many} than {many2}?", "Is the number of {many} less than the number of {many2}?"),
    "query_color": ("What color is {the}?", "What is the color of {the}?", "There is {a}; what color is it?"),
    "query_material": ("What is {the} made of?", "What is the material of {the}?", "There is {a}; what material is it?"),
    "query_shape": ("What shape is {the}?", "What is the shape of {the}?", "There is {a}; what is its shape?"),
    "query_size": ("Is {the} large or small?", "Is {the} small or large?"),
    "query_label": ("What is {the}?", "What is {the} called?", "There is {a}; what is it?"),
    "equal": ("Does {the} have the same {kind} as {the2}?", "Do {the} and {the2} have the same {kind}?"),
}
_FREE_TEMPLATES = {
    "exist": ("Do you see {a}?", "Any {many} around?", "Would I come across {a}?", "Did {a} turn up on your rounds?"),
    "exist either": ("Do you see {a} or else {a2}?", "Would I come across {a} or {a2}?"),
    "count": ("Count the {many}.", "Give me a tally of the {many}.", "The {many} add up to what?", "How many {many} do you see?"),
    "count either": ("Count the {many} together with the {many2}.", "What do the {many} and the {many2} add up to?"),
    "equal_integer": ("Do the {many} match the {many2} in number?", "Is it a tie between {many} and {many2}?"),
    "greater_than": ("Do the {many} outnumber the {many2}?", "Are {many} more common than {many2}?"),
    "less_than": ("Are the {many} outnumbered by the {many2}?", "Are {many} scarcer than {many2}?"),
    "query_color": ("Which colour has {the}?", "Name the hue of {the}.", "{the} comes in which shade?"),
    "query_material": ("What did they make {the} from?", "Name the substance of {the}.", "{the} consists of what?"),
    "query_shape": ("What form does {the} take?", "Describe the outline of {the}.", "How is {the} shaped?"),
    "query_size": ("Would you call {the} big or little?", "Does {the} count as small or as large?"),
    "query_label": ("Put a name to {the}.", "Identify {the}.", "What kind of thing is {the}?"),
    "equal": ("Does {the} match {the2} in {kind}?", "Are {the} and {the2} alike in {kind}?", "Is {the} the same {kind} as {the2}?"),
}
_OPENINGS = ("Tell me: ", "Quick question, ", "Robot, ", "I wonder, ", "Please, ", "Hey, ")


class Wording:
    """Fills English templates with descriptions."""

    def __init__(self, rng: random.Random, free: bool) -> None:
        """`free` adds looser templates, synonyms and openings to the textbook ones."""
        self._rng, self._free = rng, free

    def question(self, template: str, first: Things, second: Things, kind: str) -> str:
        def fill(match: re.Match[str]) -> str:
            return kind if match[1] == "kind" else self._say(second if match[2] else first, match[1])

        text = re.sub(r"\{([a-z]+)(2?)\}", fill, self._rng.choice(_TEMPLATES[template] + _FREE_TEMPLATES[template] * self._free))
        if self._sometimes(0.06):
            text = self._rng.choice(_OPENINGS) + text[0].lower() + text[1:]
        return text[0].upper() + text[1 : -1 if self._sometimes(0.1) else None]

    def _sometimes(self, chance: float) -> bool:
        return self._free and self._rng.random() < chance

    def _say(self, things: Things, form: str) -> str:
        words = [_ADJECTIVES.get(c.value, c.value) for c in things.conditions if c.value and not c.negated]
        noun = things.noun or self._rng.choice(("thing", "object"))
        if things.noun and self._sometimes(0.1) and (known := load_vocabulary().get(noun)):
            noun = self._rng.choice((noun, *known.synonyms))
        text = " ".join([*words, plural(noun) if form == "many" else noun])
        text = {"the": f"the {text}", "a": with_article(text)}.get(form, text)
        clauses = [c for c in things.conditions if c.anchors or c.negated]
        said = [self._clause(clause, form == "many", len(clauses) > 1) for clause in clauses]
        return " ".join([text, " and ".join(said)]).strip()

    def _clause(self, clause: Condition, many: bool, spelled_out: bool) -> str:
        that = ("that are " if many else "that is ") + "not " * clause.negated
        if not clause.anchors:
            return that + clause.value
        anchor = self._say(clause.anchors[0], "the")
        if clause.kind.startswith("same_"):
            return f"with the same {clause.kind.removeprefix('same_')} as {anchor}"
        usual = LINKS.get(clause.kind, ())
        words = _FREE_LINKS[clause.kind] if clause.kind in _FREE_LINKS and (not usual or self._sometimes(0.3)) else usual
        needed = spelled_out or clause.negated or clause.kind in DEGREES or self._rng.random() < 0.4
        return f"{that * needed}{self._rng.choice(words)} {anchor}"
