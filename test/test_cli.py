import shutil
import subprocess
import sys

import pytest
from running import cli, records, refusal
from wire import recording, write_bag


@pytest.fixture
def store(replayed, tmp_path):
    return shutil.copytree(replayed.store, tmp_path / "store")


def test_replay_prints_a_snapshot_a_bag_and_changes_repeats_them(replayed):
    assert [(step["snapshot"], bool(step["changes"])) for step in replayed.steps] == [(1, False), (2, True), (3, True)]
    second, third = (step["changes"] for step in replayed.steps[1:])
    assert records("changes", "--store", replayed.store) == second + third
    assert records("changes", "--store", replayed.store, "--at", 2) == second
    for since in ("30s", "2025-06-15T15:08:10Z", "1750000090"):
        assert records("changes", "--store", replayed.store, "--since", since) == third
    assert third[0]["caption"] in cli("changes", "--store", replayed.store).stdout


def test_at_equals_a_replay_stopped_there(replayed, tmp_path):
    records("replay", *replayed.bags[:2], "--period", 0, "--store", tmp_path / "short")
    for command in (["objects"], ["changes"], ["ask", "Is there a bottle?", "Where is the mug?", "What changed?"]):
        assert records(*command, "--store", replayed.store, "--at", 2) == records(*command, "--store", tmp_path / "short") != []


def test_replaying_what_is_stored_adds_nothing(replayed, store):
    assert records("replay", *replayed.bags, "--period", 0, "--store", store) == []
    assert records("objects", "--store", store) == records("objects", "--store", replayed.store)


def test_questions_may_be_piped_as_people_save_them(replayed):
    answers = records("ask", "--store", replayed.store, stdin="\ufeffIs there a mug?\r\n\r\nIs there a bike?")
    assert [(a["question"], a["answer"], a["as_of"]) for a in answers] == [("Is there a mug?", "yes", 3), ("Is there a bike?", "no", 3)]


def test_relabel(store):
    first = records("objects", "--store", store)[0]
    assert cli("relabel", first["id"], "tool", "box", "--store", store).stdout == f"Object {first['id']} is now called tool box.\n"
    assert "tool box" in cli("objects", "--store", store).stdout


@pytest.mark.parametrize(("kind", "said"), [("missing", "There is no bag at"), ("empty", "is empty"), ("blind", "no colour image")])
def test_a_useless_bag_gives_one_message_and_loses_nothing(replayed, store, tmp_path, kind, said):
    bag = tmp_path / "bag"
    if kind != "missing":
        write_bag(bag, recording()[:2] if kind == "blind" else [])
    assert said in refusal("replay", bag, "--store", store)
    assert said in refusal("run", "--bag", bag, "--store", store)
    assert records("changes", "--store", store) == [change for step in replayed.steps for change in step["changes"]]


def test_an_unwritable_store_gives_one_message(replayed, tmp_path):
    (tmp_path / "file").write_text("mine")
    for command in (["replay", replayed.bags[0]], ["run"]):
        assert str(tmp_path / "file") in refusal(*command, "--store", tmp_path / "file" / "store")
    assert (tmp_path / "file").read_text() == "mine"


def test_other_mistakes_give_one_message(replayed, tmp_path):
    assert str(tmp_path / "none") in refusal("objects", "--store", tmp_path / "none")
    assert not (tmp_path / "none").exists()
    assert "99" in refusal("ask", "Is there a mug?", "--store", replayed.store, "--at", 99)
    assert "not a time" in refusal("changes", "--store", replayed.store, "--since", "whenever")
    assert "period" in refusal("replay", replayed.bags[0], "--store", tmp_path / "none", "--period", -1)
    assert "robot-1" in refusal("run", "--namespace", "robot-1")
    assert "not empty" in refusal("demo", "--store", replayed.store)


def test_bags_that_overlap_are_not_played(tmp_path):
    for name in ("left", "right"):
        write_bag(tmp_path / name, recording())
    assert "overlap in time" in refusal("run", "--bag", tmp_path)


def test_a_missing_library_is_named_with_the_interpreter():
    program = "import sys; sys.modules['rosbags'] = None; from scene_reasoning.cli import main; sys.exit(main(['replay', 'bag']))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"scene-reasoning: {sys.executable} cannot import rosbags")


def test_reading_commands_import_nothing_slow(replayed):
    program = "import sys; from scene_reasoning.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, "objects", "--store", replayed.store], text=True).split()
    assert "scene_reasoning.memory" in modules
    assert not {"torch", "transformers", "numba", "rclpy", "rosbags"} & set(modules)
