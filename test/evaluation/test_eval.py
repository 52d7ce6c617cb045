"""The `eval` command, on three simulated visits: the mug moves and a teapot appears, and then the bottle leaves."""

import json
import runpy
import shutil
from types import SimpleNamespace

import pytest

from scene_reasoning.cli import main
from scene_reasoning.evaluation.cache import versions
from scene_reasoning.evaluation.figures import TIMED
from scene_reasoning.evaluation.recordings import bags_of, by_truth

TRUTH = """\
changes:
  - {time: "0:30", type: move, name: [mug, cup], color: red}
  - {time: "0:30", type: add, name: teapot}
  - {time: "1:30", type: remove, name: bottle}
  - {time: "1:30", type: add, name: violin}
questions:
  - {question: "Is there a bottle?", answer: yes, time: "1:00", type: exist}
  - {question: "Is there a bottle?", answer: no, type: exist}
  - {question: "What colour is the teapot?", answer: green, type: color}
"""


@pytest.fixture
def run(capfd, monkeypatch, tmp_path):
    """In this process, in a scratch folder, and with no Java to start."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    (tmp_path / "short.yaml").write_text(TRUTH)

    def run(*arguments):
        status = main([*map(str, arguments), *(["--output", "score"] if arguments[0] == "eval" else [])])
        out, err = capfd.readouterr()
        return SimpleNamespace(
            status=status, out=out, err=err, rows=[json.loads(line) for line in out.splitlines() if "--json" in arguments]
        )

    return run


def test_short_yaml_scores_a_store_with_engines_side_by_side(run, replayed, tmp_path):
    done = run("eval", "--truth", "short.yaml", "--store", replayed.store, "--engine", "program,auto", "--min", "precision=1", "--verbose")
    assert done.status == 0, done.err
    cells = {line.split("|")[1].strip(): [cell.strip() for cell in line.split("|")[2:-1]] for line in done.out.splitlines() if "|" in line}
    assert cells["figure"] == ["grounded + program", "grounded + auto"]
    expected = {"precision": "1.000 (>= 1: met)", "recall": "0.800", "wait_s": "31.0", "qa_right.exist": "1.000", "qa_wrong": "0.333"}
    assert {name: cells[name][0] for name in expected} == expected
    assert "missed: add violin" in done.out
    saved = json.loads((tmp_path / "score/results.json").read_text())
    assert {"scene_reasoning", "code", "torch"} <= set(saved["version"])
    assert [row["settings"]["engine"] for row in saved["rows"]] == ["program", "auto"]


def test_a_missed_or_unmeasured_threshold_fails(run, replayed):
    done = run("eval", "--truth", "short.yaml", "--store", replayed.store, "--min", "recall=0.9", "--max", "delay_s=60", "--json")
    assert (done.status, done.rows[-1]["figures"]["recall"]) == (1, 0.8)
    assert "recall is 0.8 for grounded + auto, and must be >= 0.9." in done.err
    assert "delay_s was not measured" in done.err


def test_a_draft_scores_perfectly_and_is_never_overwritten(run, replayed, tmp_path):
    assert run("eval", *replayed.bags, "--store", replayed.store, "--draft", "draft.yaml").status == 0
    figures = run("eval", "--truth", "draft.yaml", "--store", replayed.store, "--json").rows[-1]["figures"]
    assert [figures[name] for name in ("changes", "f1", "caption", "name", "color")] == [3, 1, 1, 1, 1]
    assert "exists" in run("eval", "--store", replayed.store, "--draft", "short.yaml").err
    assert (tmp_path / "short.yaml").read_text() == TRUTH


def test_the_figures_equal_those_of_the_shared_scorer(run, replayed, recordings, tmp_path):
    for bag in replayed.bags:
        (tmp_path / bag.name).symlink_to(bag)
    truth = json.loads((replayed.store.parent / "truth.json").read_text())
    truth["changes"][0]["names"], truth["objects"][0]["names"] = ["sock"], ["sock"]
    del truth["changes"][-1]
    asked = questions_for(truth["visits"])
    (tmp_path / "truth.json").write_text(json.dumps(truth | {"questions": asked, "complete": {"low": [-9] * 3, "high": [9] * 3}}))

    def command(_, name, *arguments):
        """The scorer's replay has been done already."""
        return replayed.steps if name == "replay" else run(name, *arguments, "--store", replayed.store, "--json").rows

    theirs = runpy.run_path(str(recordings.parent / "score.py"))
    theirs["score_scene"].__globals__["run"] = command
    options = SimpleNamespace(command="", captioner=None, engine=None, verbose=False, no_questions=False, keep=None)
    expected = theirs["figures"](theirs["score_scene"](tmp_path, options))
    del expected["replay_s"]
    figures = run("eval", tmp_path, "--store", replayed.store, "--json").rows[-1]["figures"]
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=6e-4)
    assert all(0 < expected[name] < 1 for name in ("f1", "name", "truthful", "object_recall", "qa_right", "qa_wrong"))


def questions_for(visits):
    answers = {"Is there a teapot?": "yes", "Where is the mug?": "table", "Where is the bike?": "shed"}
    return [{"visit": visit, "type": "any", "question": text, "answers": [answer]} for visit in visits for text, answer in answers.items()]


def test_bad_bags_do_not_stop_the_rest_and_a_second_run_needs_no_network(run, replayed, tmp_path, monkeypatch):
    for name in ("lab", "broken", "unlabelled"):
        (tmp_path / name).mkdir()
    for bag in replayed.bags[:2]:
        (tmp_path / "lab" / bag.name).symlink_to(bag)
    for bag in ("lab/visit3.mcap", "broken/day.mcap"):
        (tmp_path / bag).write_text("This is no recording.")
    shutil.copy(replayed.store.parent / "truth.json", tmp_path / "lab")
    (tmp_path / "broken/truth.yaml").write_text(TRUTH)
    done = run("eval", "broken", "lab", "unlabelled", "nowhere", "--jobs", 2, "--json")
    broken, lab, unlabelled, nowhere, total = done.rows
    assert done.status == 1
    for row, cause in ((broken, "Cannot read"), (lab, "visit3.mcap"), (unlabelled, "has no truth.json"), (nowhere, "does not exist")):
        assert cause in row["errors"][0]
        assert row["errors"][0] in done.err
    # What the unreadable visit should have shown counts as missed.
    assert (total["figures"]["precision"], total["figures"]["recall"]) == (1, 0.75)
    assert lab["figures"]["delay_s"] > lab["figures"]["wait_s"] == 1
    assert lab["figures"]["realtime"] == pytest.approx(2 / lab["figures"]["replay_s"])
    assert lab["settings"]["period"] == 0
    assert (tmp_path / "score" / lab["store"] / "scene.db").exists()

    monkeypatch.setattr("scene_reasoning.perception.backends.cached.load_models", lambda _: 1 / 0)
    again = run("eval", "lab", "--json")
    assert again.rows[0]["figures"] == {name: value for name, value in lab["figures"].items() if name not in TIMED}
    assert "came from the cache" in again.err
    monkeypatch.setattr("scene_reasoning.perception.backends.loading.load_models", lambda _: 1 / 0)
    for flags in (["--no-cache"], ["--max", "delay_s=9"]):
        assert "ZeroDivisionError" in run("eval", "lab", *flags).err

    store = tmp_path / "score" / lab["store"]
    assert "already held lab" in run("eval", "lab", "--store", store).err
    monkeypatch.setitem(versions(), "code", "edited")
    for flags in ([], ["--draft", "draft.yaml"]):
        assert "filled by another version of the code" in run("eval", *replayed.bags[:2], "--store", store, *flags).err
    assert run("eval", "--truth", "lab/truth.json", "--store", store, "--json").rows[0]["figures"]["recall"] == 0.75


def test_the_first_visits_may_be_scored_alone(run, replayed):
    done = run("eval", *replayed.bags[:2], "--store", replayed.store, "--json")
    assert [done.rows[-1]["figures"].get(name) for name in ("changes", "f1", "object_recall")] == [2, 1, None]
    assert "The labels of visit3 are left out" in done.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--min", "f2=0.5"], "no figure is called 'f2'"),
        (["--max", "f1"], "is not a figure and a number"),
        (["--engine", "oracle"], "engine: Input should be"),
        (["--captioner", "network"], "are by grounded"),
        (["--captioner", "grounded,network"], "A store holds one recording by one captioner"),
        (["--truth", "late.yaml"], "late.yaml, line 4 (changes, entry 3, time): it lies outside the recording"),
        (["--truth", "none.yaml"], "none.yaml: No such file"),
    ],
)
def test_wrong_input_is_named(run, replayed, tmp_path, arguments, said):
    (tmp_path / "late.yaml").write_text(TRUTH.replace("1:30", "9:30"))
    done = run("eval", "--truth", "short.yaml", "--store", replayed.store, *arguments)
    assert (done.status, done.out) == (1, "")
    assert said in done.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--report", "short.yaml"], "is not an earlier report"),
        (["--report", "report.html"], "is not an earlier report"),
        ([], "results.json exists and is not an evaluation"),
        (["--store", "score"], "--output must not be a store"),
        (["--max", "qa_wrong=10"], "qa_wrong is a share from 0 to 1"),
    ],
)
def test_what_would_lose_a_file_or_never_fail_is_refused(run, tmp_path, arguments, said):
    (tmp_path / "score").mkdir()
    others = {tmp_path / "score/results.json": '{"loss": 0.1}', tmp_path / "report.html": "<!doctype html><p>12 passed"}
    for file, text in others.items():
        file.write_text(text)
    done = run("eval", "monday", "--truth", "short.yaml", *arguments)
    assert (done.status, said in done.err) == (1, True)
    assert {file: file.read_text() for file in others} == others


def test_truth_files_among_the_bags_are_not_replayed(run, tmp_path):
    for name, text in (("day.mcap", "This is no recording."), ("day.truth.yaml", TRUTH)):
        (tmp_path / name).write_text(text)
    # The later runs replace the results of the first.
    for arguments in ([], ["short.yaml", "--truth", "short.yaml"]):
        run("eval", "day.mcap", "day.truth.yaml", *arguments)
        (row,) = json.loads((tmp_path / "score/results.json").read_text())["rows"]
        assert (row["bags"], row["truth"].endswith("short.yaml")) == ([str(tmp_path / "day.mcap")], bool(arguments))
    assert "Give it with --truth" in run("eval", "day.truth.yaml").err


def test_bags_find_their_truth(tmp_path):
    files = ("a/truth.json", "a/v1/metadata.yaml", "a/v2/metadata.yaml", "b.mcap", "b.truth.yaml", "c/metadata.yaml")
    for file in files:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    found = by_truth([tmp_path / name for name in ("a/v1", "b.mcap", "a/v2", "c")])
    expected = [("a", 2, tmp_path / "a/truth.json"), ("b.mcap", 1, tmp_path / "b.truth.yaml"), ("c", 1, None)]
    assert [(one.name, len(one.paths), one.truth) for one in found] == expected
    assert [bag.name for bag in bags_of([tmp_path / "a"], ["v1", "v3"])] == ["v1", "v3"]
