"""The released formats, on small files that are written here."""

import json

import numpy as np
import pytest
from PIL import Image

from scene_reasoning.errors import SettingsError
from scene_reasoning.training.vqa import clevr3d, generation
from scene_reasoning.training.vqa.recipe import Data, Released, Rooms

THINGS = {
    1: ("floor", (0, 0, 0), (4, 4, 0.01)),
    6: ("armchair", (1, 1, 0.4), (0.8, 0.6, 0.8)),
    13: ("chair", (-1, 0, 0.4), (0.7, 0.6, 0.8)),
}
HEADER = "x y z", "red green blue", "objectId globalId"


def write_mesh(path, binary):
    rng = np.random.default_rng(0)
    rows = [(*(centre + (rng.random(3) - 0.5) * size), 9, 9, 9, key, 0) for key, (_, centre, size) in THINGS.items() for _ in range(200)]
    types = [
        (name, kind, code)
        for names, kind, code in zip(HEADER, ("float", "uchar", "ushort"), ("<f4", "u1", "<u2"), strict=True)
        for name in names.split()
    ]
    lines = ["ply", f"format {'binary_little_endian' if binary else 'ascii'} 1.0", f"element vertex {len(rows)}"]
    lines += [
        *(f"property {kind} {name}" for name, kind, _ in types),
        "element face 1",
        "property list uchar uint vertex_indices",
        "end_header",
    ]
    packed = np.array(rows, [(name, code) for name, _, code in types]).tobytes() + b"\3" + np.arange(3, dtype="<u4").tobytes()
    text = "".join(" ".join(map(str, row)) + "\n" for row in [*rows, (3, 0, 1, 2)]).encode()
    path.parent.mkdir(parents=True)
    path.write_bytes("\n".join([*lines, ""]).encode() + (packed if binary else text))


def question(scan, answer, type):
    more = {"image_index": 0, "template_filename": "zero_hop.json", "question_family_index": 2}
    return {"scan": scan, "question": "Is there a chair?", "answer": answer, "question_type": type} | more


@pytest.fixture
def files(tmp_path):
    write_mesh(tmp_path / "scans/a" / clevr3d.LABELLED, False)
    write_mesh(tmp_path / "scans/b" / clevr3d.LABELLED, True)
    write_mesh(tmp_path / "scans/c" / clevr3d.ALIGNED, False)
    objects = [{"id": str(key), "label": label} for key, (label, *_) in THINGS.items()] + [{"id": "40", "label": "lamp", "attributes": {}}]
    objects[1]["attributes"] = {"color": ["black"], "material": ["wooden"], "lexical": ["soft"]}
    splits = (
        [[6, 1, 15, "standing on"], [6, 13, 99, "brighter than"]],
        [[13, 1, 15, "standing on"], [13, 6, 2, "left"], [40, 1, 2, "left"]],
    )
    contents = {
        "train": {"questions": [question(scan, answer, type) for scan in "ab" for answer, type in ((True, "exist"), (2, "count"))]},
        "test": {"question": [question("c", "Black", "query_color")]},
        "objects": {"scans": [{"scan": scan, "objects": objects} for scan in "abc"]},
        "graphs": {"scans": [{"scan": s, "split": n, "objects": {}, "relationships": r} for s in "abc" for n, r in enumerate(splits)]},
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(json.dumps(content, indent=1), encoding="utf-8-sig", newline="\r\n")
    paths = {name: str(tmp_path / name) for name in ("train", "test", "objects", "scans")}
    return Released(**paths, relationships=(str(tmp_path / "graphs"),))


def test_the_released_files_become_scans(files, tmp_path):
    rooms = Rooms(train=5, valid=5, test=5)
    data = Data(clevr3d=files, plain=rooms, manipulated=rooms, points=64, rounds=1)
    rows = {row["set"]: row for row in generation.generate(data, tmp_path / "data", None, 1)}
    assert rows["pool"]["models"] == 2
    assert [rows[f"plain-{split}"]["scenes"] for split in ("train", "valid", "test")] == [1, 1, 1]
    for split, answers in (("train", ["yes", "2"]), ("valid", ["yes", "2"]), ("test", ["black"])):
        [scan] = generation.read_scans(data, tmp_path / "data", "plain", split)
        assert [one.answer for one in scan.questions] == answers
        assert scan.labels == ["floor", "armchair", "chair"]
        assert len(scan.relations) == 26
        assert {name: ends for name, ends in scan.relations.items() if ends[0]} == {"standing on": [[1, 2], [0, 0]], "left": [[2], [1]]}
        armchair = scan.bodies[1]
        assert armchair.record.position == pytest.approx((1, 1, 0.4), abs=0.05)
        assert armchair.record.size == pytest.approx((0.8, 0.6, 0.8), abs=0.06)
        assert armchair.points[:, :3].mean(axis=0) == pytest.approx((1, 1, 0.4), abs=0.1)
        assert {(body.record.label, body.record.color) for body in scan.bodies} == {("object", None)}
    variants = generation.read_scans(data, tmp_path / "data", "manipulated", "train")
    assert [scan.labels for scan in variants] == [["chair", "armchair"]] * 10


@pytest.fixture
def whole(files, tmp_path):
    """As released: one file of questions, and two lists of scans. The scan d is in neither list, and e has no question."""
    asked = [question(scan, answer, "exist") for scan, answer in zip("abcd", ("yes", "True", "False", "no"), strict=True)]
    (tmp_path / "CLEVR3D-REAL.json").write_text(json.dumps({"questions": asked}))
    (tmp_path / "train.txt").write_text("a \ne\n\nb\n", encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "val.txt").write_text("c")
    paths = {"questions": "CLEVR3D-REAL.json", "train": "train.txt", "test": "val.txt"}
    return files.model_copy(update={key: str(tmp_path / name) for key, name in paths.items()})


def test_one_file_of_questions_is_split_by_the_lists(whole, tmp_path):
    data = Data(clevr3d=whole, plain=Rooms(train=5, valid=5, test=5), manipulated=Rooms(train=0, valid=0, test=0), points=64)
    list(generation.generate(data, tmp_path / "data", None, 1))
    train, valid, test = (generation.read_scans(data, tmp_path / "data", "plain", split) for split in ("train", "valid", "test"))
    assert [[one.answer for one in scan.questions] for scan in (*train, *valid, *test)] == [["yes"], ["yes"], ["no"]]


def test_a_list_of_scans_needs_its_questions(whole, files, tmp_path):
    with pytest.raises(SettingsError, match="only lists scans"):
        clevr3d.read_splits(None, whole.train)
    (tmp_path / "val.txt").write_text("z")
    with pytest.raises(SettingsError, match=r"val\.txt lists no scan that"):
        clevr3d.read_splits(whole.questions, whole.test)
    assert list(clevr3d.read_splits("absent.json", files.test)[0]) == ["c"]
    assert "questions" not in files.model_dump()


def test_colours_come_from_the_texture_and_never_from_the_instance_marks(files, tmp_path):
    assert (clevr3d.read_cloud(files.scans, "a").points[:, 3:] == 0.5).all()
    Image.new("RGB", (4, 4), (255, 0, 0)).save(tmp_path / "scans/a/mesh.refined_0.png")
    (tmp_path / "scans/a/mesh.refined.mtl").write_text("newmtl m\nmap_Kd mesh.refined_0.png\n")
    mesh = "mtllib mesh.refined.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
    (tmp_path / "scans/a" / clevr3d.TEXTURED).write_text(mesh)
    assert (clevr3d.read_cloud(files.scans, "a").points[:, 3:] == (1, 0, 0)).all()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("train", "{", "does not hold CLEVR3D's questions"),
        ("train", json.dumps({"questions": [question("a", "x", "query_mood")]}), "question_type.*one of exist"),
        ("train", json.dumps({"questions": [question("../a", "x", "exist")]}), "questions.0.scan"),
        ("train", json.dumps({"questions": [question("c", "x", "exist")]}), "both ask about the scan c"),
        ("objects", '{"scans": []}', "lacks the scan a"),
        (f"scans/c/{clevr3d.ALIGNED}", "ply\nformat ascii 1.0\nend_header\n", "not a PLY file whose vertices have"),
    ],
)
def test_a_wrong_file_is_named(files, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(SettingsError, match=message):
        list(generation.generate(Data(clevr3d=files), tmp_path / "data", None, 1))
