import gzip
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from scene_reasoning.cli import main
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import Intrinsics
from scene_reasoning.scene.transforms import transform, unproject


@pytest.fixture(scope="module")
def exported(replayed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    assert main(["export", "--store", str(replayed.store), "--output", str(folder), "--at", "2"]) == 0
    with SceneMemory(replayed.store, create=False) as memory:
        return folder, *memory.cloud(2)


def test_both_clouds_hold_the_points_and_their_colours(exported):
    folder, points, colors = exported
    ply = trimesh.load(folder / "cloud.ply")
    assert np.array_equal(ply.vertices, points)
    assert np.array_equal(ply.colors[:, :3], colors)
    head, data = (folder / "cloud.pcd").read_bytes().split(b"DATA binary\n", 1)
    assert f"POINTS {len(points)}\n".encode() in head
    assert np.array_equal(np.frombuffer(data, "<f4").reshape(-1, 4)[:, :3], points)
    assert np.array_equal(np.frombuffer(data, "u1").reshape(-1, 16)[:, 14:11:-1], colors)


def test_keyframes_at_their_poses_fall_on_the_cloud(exported):
    folder, points, _ = exported
    listing, tree = json.loads((folder / "keyframes/keyframes.json").read_text()), KDTree(points)
    assert {key["snapshot"] for key in listing["keyframes"]} == {1, 2}
    for key, line in zip(listing["keyframes"], np.loadtxt(folder / "keyframes/trajectory.txt"), strict=True):
        pose, lens = np.array(key["map_from_camera"]), Intrinsics(*(key[name] for name in Intrinsics._fields))
        depth = cv2.imread(str(folder / "keyframes" / key["depth"]), cv2.IMREAD_UNCHANGED) * listing["depth_unit"]
        assert cv2.imread(str(folder / "keyframes" / key["color"])).shape[:2] == depth.shape == (key["height"], key["width"])
        assert np.median(tree.query(transform(pose, unproject(depth, lens)[depth > 0][::100]))[0]) < 0.02
        assert np.allclose(np.c_[Rotation.from_quat(line[4:]).as_matrix(), line[1:4]], pose[:3], atol=1e-4)


def test_the_graph_and_the_log_are_those_of_the_snapshot(exported, replayed):
    graph, log = (json.loads((exported[0] / name).read_text()) for name in ("scene_graph.json", "changes.json"))
    labels = {thing["id"]: thing["label"].split()[-1] for thing in graph["objects"]}
    edges = {(labels[edge["subject"]], edge["relation"], labels[edge["object"]]) for edge in graph["relations"]}
    assert {("bottle", "on"), ("teapot", "on")} <= {edge[:2] for edge in edges}
    assert ("teapot", "near", "laptop") in edges
    assert (log["snapshot"], log["changes"]) == (2, replayed.steps[1]["changes"])


def test_an_interrupted_export_leaves_no_half(tmp_path, monkeypatch):
    (tmp_path / "scene.db").write_bytes(gzip.decompress((Path(__file__).parents[1] / "store/format1/scene.db.gz").read_bytes()))
    arguments = ["export", "--store", str(tmp_path), "--output", str(tmp_path / "out"), "--only", "keyframes"]

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(SceneMemory, "images", interrupt)
        assert main(arguments) == 130
    assert not list((tmp_path / "out").iterdir())
    assert main(arguments) == 0
    assert (tmp_path / "out/keyframes/keyframes.json").exists()


@pytest.mark.parametrize(
    ("arguments", "said"), [([], "cloud.ply exists already"), (["--only", "obj"], "Choose from ply"), (["--at", "9"], "no snapshot 9")]
)
def test_wrong_input_is_named(exported, replayed, capsys, arguments, said):
    assert main(["export", "--store", str(replayed.store), "--output", str(exported[0]), *arguments]) == 1
    assert said in capsys.readouterr().err
