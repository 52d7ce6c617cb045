"""The benchmark measures what it says. No test here depends on a time."""

import json
import shutil
import sys

import numpy as np
import pytest
from running import refusal

from scene_reasoning.bench.figures import Figure, median
from scene_reasoning.bench.inputs import Input
from scene_reasoning.bench.integration import integrate
from scene_reasoning.bench.programs import Program, Run, limiter
from scene_reasoning.bench.replays import Times
from scene_reasoning.bench.rooms import Room
from scene_reasoning.bench.stores import APART, grow
from scene_reasoning.cli import main
from scene_reasoning.config import Settings
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.process import cpu_info
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sim.render import Lens


def test_a_figure_says_whether_it_meets_its_target():
    assert str(Figure("a step", 1.234, "s", most=2)) == "a step: 1.23 s  (<= 2: met)"
    assert str(Figure("gain", 1234.5, least=2000)) == "gain: 1234  (>= 2000: MISSED)"
    assert Figure("a step", 1, "s").met is None
    assert Figure("a step", median([]), "s", most=2).met is False


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["warp"], "Choose from replay"),
        (["--size", "none"], "nothing to time"),
        (["--seed", "-1"], "negative"),
        (["--bags", "nil"], "nil"),
        (["--baseline", "nil"], "nil is no checkout"),
        (["growth", "--cpu", "avx2"], "for the row replay"),
    ],
)
def test_wrong_arguments_are_refused_before_anything_is_timed(arguments, message):
    assert message in refusal("bench", *arguments)


def test_a_miss_or_a_row_that_cannot_run_is_told_and_the_other_rows_go_on(monkeypatch, capsys):
    def slow(given):
        yield Figure(f"{given.name} step", 3.0, "s", most=2)

    def broken(_):
        raise SceneReasoningError("No ROS.")

    monkeypatch.setattr("scene_reasoning.bench.interfaces.commands", broken)
    monkeypatch.setattr("scene_reasoning.bench.growth.growth", slow)
    assert main(["bench", "commands", "growth", "--size", "small", "--seed", "3"]) == 1
    output, errors = capsys.readouterr()
    head, *lines = (" ".join(line.split()) for line in output.splitlines())
    assert head.endswith("seed 3")
    assert lines == ["commands small FAILED: No ROS.", "growth small small step: 3 s (<= 2: MISSED)"]
    assert "Targets missed: growth. Not run: commands." in errors


def test_a_grown_store_is_a_real_one(replayed, tmp_path):
    shutil.copytree(replayed.store, store := tmp_path / "store")
    with SceneMemory(store) as memory:
        scene, keyframes, points = memory.scene(), len(memory.keyframes()), memory.cloud()[0]
    grow(store, rooms=3, objects=40, snapshots=12)
    with SceneMemory(store) as memory:
        grown = memory.scene()
        assert (len(grown.objects) + len(grown.gone), grown.snapshot.id, len(memory.keyframes())) == (40, 12, 3 * keyframes)
        assert len(grown.changes) == len(scene.changes) + 12 - scene.snapshot.id - 3
        assert np.allclose(memory.cloud()[0].max(axis=0), points.max(axis=0) + np.array([2 * APART, 0, 0]), atol=0.03)


def test_a_failing_command_gives_its_own_message(tmp_path):
    with pytest.raises(SceneReasoningError, match=r"`objects` failed: .*There is no store"):
        Input("small", Settings(), tmp_path).command("objects", "--store", tmp_path / "absent")


def test_a_stream_shows_each_event_and_is_thinned_as_the_nodes_thin_it():
    from scene_reasoning.ros.bench.driver import thinned, ticks

    story = Room(0, whole=False).story(2, Lens(160, 120, 130.0), 2)
    depths = [state[0][0].depth for state in story]
    assert len(story) == 3 and not np.array_equal(depths[0], depths[1]) and not np.array_equal(depths[1], depths[2])
    assert len(list(ticks(story, 15, 1.0, SECOND))) == 45
    frames = thinned(story, 15, 1.0, SECOND, 4.0)
    assert [(frame.camera, frame.stamp * 4 // SECOND) for frame in frames] == [(f"camera{n}", s) for s in range(4, 16) for n in (1, 2)]


def test_the_cloud_holds_what_open3d_makes_of_the_same_readings(tmp_path):
    pytest.importorskip("open3d", reason="the bench extra is not installed")
    given = Input("small", Settings(), tmp_path)
    given.frames = lambda _: Room(0, whole=False).sweep(5)
    *_, complete, measured = integrate(given)
    assert 80 < complete.value <= measured.value
    assert measured.value > 95


def test_a_baseline_runs_its_own_code_and_each_line_is_timed(tmp_path):
    (package := tmp_path / "scene_reasoning").mkdir()
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text("import sys, time; print(sys.argv[1], flush=True); time.sleep(0.5); print('late')")
    run = Program.at(str(tmp_path)).run("early")
    (first, early), (second, late) = run.lines
    assert (early, late) == ("early\n", "late\n")
    assert 0 < first < second <= run.seconds and run.gigabytes > 0


def test_a_caption_is_timed_from_the_step_before_and_only_where_there_is_one():
    lines = [(at, json.dumps({"changes": [{}] * changes})) for at, changes in [(5, 0), (6, 1), (6.5, 0), (9.5, 2)]]
    assert Times.of(Run(10, 1, lines)) == (10, 5, 2, 3)


@pytest.mark.skipif(not {"cpuid_fault", "avx2"} <= set(cpu_info("flags").split()), reason="this processor cannot hide its features")
def test_a_limited_process_sees_only_avx2(tmp_path):
    script = "import llvmlite.binding as llvm; print(*(name for name, has in llvm.get_host_cpu_features().items() if has))"
    [(_, features)] = Program((sys.executable, "-c"), {"LD_PRELOAD": limiter("avx2", tmp_path)}).run(script).lines
    assert "avx2" in features.split()
    assert not any(word in features for word in ("avx512", "vnni", "bf16", "amx"))
