"""The sentences that a caption is compared with."""

from itertools import product

from scene_reasoning.evaluation.truth import ChangeLabel

_WORDINGS = {
    "add": ("A {new} {was} added.", "The {new} {was} added.", "A {new} {was} put there."),
    "remove": ("The {new} {was} removed.", "The {new} {was} taken away."),
    "move": ("The {new} {was} moved.",),
    "replace": ("The {old} {was} replaced by a {new}.",),
}
_TENSES = ("was", "has been")
"""The captioners differ in tense, which must favour neither."""
_MOST_PHRASES = 24


def _phrases(names: list[str], colors: list[str]) -> list[str]:
    return [f"{color} {name}".strip() for name, color in product(names, colors or [""])][:_MOST_PHRASES]


def references(label: ChangeLabel) -> list[str]:
    """The label's own, or else plain ones from its type, names and colours. Those name no place, since a label has none in words."""
    things = product(_phrases(label.names, label.colors), _phrases(label.old_names or [""], label.old_colors))
    forms = product(things, _WORDINGS[label.type], _TENSES)
    return label.captions or [wording.format(new=new, old=old, was=was) for (new, old), wording, was in forms]
