"""Reads the released files: CLEVR3D's questions, 3DSSG's scene graphs and 3RScan's labelled meshes."""

from collections import defaultdict
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
import trimesh
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, field_validator
from scipy.spatial import KDTree
from trimesh.exchange.ply import load_ply

from scene_reasoning.config import expanded
from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.frame import Array
from scene_reasoning.sim.questions.families import TYPES
from scene_reasoning.sim.questions.generator import Question

PREDICATES = (
    "supported by", "left", "right", "front", "behind", "close by", "inside", "bigger than", "smaller than", "higher than", "lower than",
    "same symmetry as", "same as", "attached to", "standing on", "lying on", "hanging on", "connected to", "leaning against", "part of",
    "belonging to", "build in", "standing in", "cover", "lying in", "hanging in",
)  # fmt: skip
LABELLED, ALIGNED, TEXTURED = "labels.instances.annotated.v2.ply", "labels.instances.align.annotated.v2.ply", "mesh.refined.v2.obj"
_Model = TypeVar("_Model", bound=BaseModel)
_ScanName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


def _spoken(answer: Any) -> Any:
    """An answer as a lower-case word. The authors' generator writes yes as `true` or "True", and counts as numbers or strings."""
    return {"true": "yes", "false": "no"}.get(word := str(answer).lower(), word) if isinstance(answer, int | str) else answer


class _Question(BaseModel):
    scan: _ScanName
    question: str = Field(min_length=1)
    answer: Annotated[str, BeforeValidator(_spoken), Field(min_length=1)]
    question_type: str
    template_filename: str = ""
    question_family_index: int = 0

    @field_validator("question_type")
    @classmethod
    def _known(cls, type: str) -> str:
        if type not in TYPES:
            raise ValueError(f"it must be one of {', '.join(TYPES)}")
        return type


class _Questions(BaseModel):
    questions: list[_Question] = Field(validation_alias=AliasChoices("questions", "question"))


class Annotation(BaseModel):
    """One object of 3DSSG's objects.json."""

    id: int
    label: str
    attributes: dict[str, list[str]] = {}


class _ScanObjects(BaseModel):
    scan: _ScanName
    objects: list[Annotation]


class _Objects(BaseModel):
    scans: list[_ScanObjects]


class _ScanRelationships(BaseModel):
    scan: _ScanName
    relationships: list[tuple[int, int, int, str]]


class _Relationships(BaseModel):
    scans: list[_ScanRelationships]


class Cloud(NamedTuple):
    """The vertices of a scan, with the id of the object that each belongs to."""

    points: Array
    """Rows of x, y, z, and of red, green and blue from 0 to 1."""
    instances: Array


def _text(path: str, what: str) -> str:
    try:
        return expanded(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise SettingsError(f"Cannot read {what} from {path}: {error}") from None


def _read(path: str, model: type[_Model], what: str) -> _Model:
    try:
        return model.model_validate_json(_text(path, what))
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingsError(f"{path} does not hold {what}: {'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}") from None


def read_questions(path: str) -> dict[str, list[Question]]:
    """CLEVR3D's questions, by scan id."""
    found = defaultdict(list)
    for one in _read(path, _Questions, "CLEVR3D's questions").questions:
        found[one.scan].append(
            Question(one.question_type, one.question, one.answer, f"{one.template_filename} {one.question_family_index}")
        )
    return dict(found)


def read_splits(questions: str | None, *splits: str) -> list[dict[str, list[Question]]]:
    """Each split's questions by scan. A .txt file lists scans of `questions`, and any other file holds the split's own questions."""
    read, found = cache(read_questions), []
    for path in splits:
        if not path.lower().endswith(".txt"):
            found.append(read(path))
            continue
        if not questions:
            raise SettingsError(f"{path} only lists scans. Give CLEVR3D-REAL.json as data.clevr3d.questions.")
        found.append({scan: read(questions)[scan] for scan in _text(path, "a list of scans").split() if scan in read(questions)})
        if not found[-1]:
            raise SettingsError(f"{path} lists no scan that {questions} asks about. Give train.txt and val.txt, with one scan id a line.")
    return found


def read_objects(path: str) -> dict[str, list[Annotation]]:
    return {scan.scan: scan.objects for scan in _read(path, _Objects, "3DSSG's objects").scans}


def read_relationships(paths: tuple[str, ...]) -> dict[str, set[tuple[int, str, int]]]:
    """Subject, predicate and object, from all of a scan's splits. Predicates go by name, since their numbers differ between files."""
    found: dict[str, set[tuple[int, str, int]]] = defaultdict(set)
    for scan in (scan for path in paths for scan in _read(path, _Relationships, "3DSSG's relationships").scans):
        found[scan.scan] |= {(first, name, second) for first, second, _, name in scan.relationships if name in PREDICATES}
    return dict(found)


def read_cloud(folder: str, scan: str) -> Cloud:
    """The labelled mesh's own colours only mark the instances. The real ones come from the textured mesh, and without it all is gray."""
    home = expanded(folder) / scan
    if not (path := next((home / name for name in (LABELLED, ALIGNED) if (home / name).is_file()), None)):
        raise SettingsError(f"{home} has no {LABELLED}. Give the folder that holds 3RScan's scans.")
    try:
        with path.open("rb") as file:
            vertices = load_ply(file, skip_materials=True)["metadata"]["_ply_raw"]["vertex"]["data"]
        points, instances = np.column_stack([vertices[axis] for axis in "xyz"]), np.ravel(vertices["objectId"]).astype(int)
    except (OSError, ValueError, LookupError) as error:
        raise SettingsError(f"{path} is not a PLY file whose vertices have x, y, z and objectId: {error}") from None
    colors = np.full(points.shape, 0.5)
    # The textured mesh is in the frame of the scan before alignment.
    if path.name == LABELLED and (home / TEXTURED).is_file():
        mesh: Any = trimesh.load_mesh(home / TEXTURED, process=False)
        painted = mesh.visual.to_color() if mesh.visual.kind == "texture" else mesh.visual
        colors = painted.vertex_colors[KDTree(mesh.vertices).query(points)[1], :3] / 255
    return Cloud(np.hstack([points, colors]).astype(np.float32), instances)
