"""Relations to what is not an object: zones, rooms, the floor, the walls and the ceiling."""

from scene_reasoning.query.grounding.graph import Index, Room
from scene_reasoning.query.program import Things
from scene_reasoning.scene import relations
from scene_reasoning.scene.records import SceneObject

WITHIN = ("in", "at", "held", "of", "on")
CARRIED = ("on", "in", "hanging", "at", "held")
WHOLE_MAP = ("room", "scene", "area", "space", "place", "house", "home", "flat", "apartment", "building", "map", "view")
"""These need no zone of their name."""
_OVERHEAD = 2.1
_EYE_LEVEL = 1.2


def fills_the_view(place: Things, index: Index) -> bool:
    """Whether "the table" is all that the camera sees. A camera over a bench maps what is on it, but no floor and no furniture."""
    surfaces = ("table", "counter", "shelf")
    if index.scene.floor is not None or not place.definite or place.conditions or place.ids:
        return False
    is_a = index.vocabulary.is_a
    furnished = (is_a(thing.label, kind) for thing in index.everything for kind in (*surfaces, "furniture"))
    return any(is_a(place.noun, kind) for kind in surfaces) and not any(furnished)


def carried_by(surface: str, thing: SceneObject, room: Room, floor: float) -> float:
    """The degree to which the `floor`, a `wall` or the `ceiling` carries a thing. Walls are not mapped, so they are inferred."""
    bases = [below.base for below in room.supports(thing)]
    if surface == "floor":
        only_rugs = all(base.size[2] < relations.CONTACT and relations.on_floor(base, floor) for base in bases)
        return float(only_rugs and relations.stands_on_floor(thing, floor))
    height = thing.position[2] - floor
    if bases or surface == "ceiling":
        return float(not bases and height > _OVERHEAD)
    return 1.0 if relations.hangs(thing, floor) else 0.6 * (_EYE_LEVEL < height < _OVERHEAD)
