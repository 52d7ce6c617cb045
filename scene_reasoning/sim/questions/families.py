"""Question families: a type of question, with the form of each description in it."""

from typing import NamedTuple

KINDS = ("color", "material", "shape", "size")
COMPARISONS = {"equal_integer": "equal", "greater_than": "more", "less_than": "fewer"}
"""The types that compare two counts, with the executor's operation for each."""
GROUPS = {
    "existence": ("exist",),
    "counting": ("count",),
    "compare integer": tuple(COMPARISONS),
    "query attribute": tuple(f"query_{kind}" for kind in KINDS),
    "query object": ("query_label",),
    "compare attribute": tuple(f"equal_{kind}" for kind in KINDS),
}
TYPES = tuple(type for types in GROUPS.values() for type in types)
HOPS = ("plain", "one_hop", "two_hops", "three_hops")
_PAIRS = [(first, second) for first in HOPS[:2] for second in HOPS[:2]]
_SAMES = tuple(f"same_{kind}" for kind in KINDS)
_BASIC = frozenset({*HOPS, *_SAMES[:3]})


class Family(NamedTuple):
    """A type of question, with the form of each description in it."""

    type: str
    forms: tuple[str, ...]
    """The form of each description. An existence or counting question with two is an either-or question."""

    @property
    def name(self) -> str:
        return " ".join((self.type, *self.forms))

    @property
    def is_basic(self) -> bool:
        """Whether it uses only relation hops and a shared colour, material or shape."""
        return _BASIC.issuperset(self.forms)


def _forms(type: str) -> list[tuple[str, ...]]:
    if type in ("exist", "count"):
        singles = (*HOPS, *_SAMES, "unnamed", "two_relations", "not_color", "not_related")
        return [*((form,) for form in singles), *_PAIRS[:3]]
    if type in COMPARISONS:
        return [*_PAIRS, ("unnamed", "unnamed")]
    form, kind = type.split("_")
    if form == "equal":
        return [*_PAIRS]
    # Things of one kind mostly share a material and a shape, so those seldom single one out.
    sames = [f"same_{shared}" for shared in ("color", "size") if shared != kind]
    return [(form,) for form in (*HOPS, "two_relations", "nearest", *sames)]


FAMILIES = tuple(Family(type, forms) for type in TYPES for forms in _forms(type))
