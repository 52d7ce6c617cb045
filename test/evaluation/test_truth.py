import json
from datetime import datetime, timezone

import pytest

from scene_reasoning.errors import TruthError
from scene_reasoning.evaluation.truth_file import LARGEST, read_truth

SHORT = """\
changes:
  - {time: 1:15, type: move, name: mug, color: red}  # On the desk
  - time: 90
    type: replace
    name: [teapot, kettle]
    old_name: vase
    to: [1, 2, 0.5]
questions:
  - question: Is there a bike?
    answer: no
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="truth.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_truth(tmp_path / name)

    return read


def test_a_short_file_is_read_as_it_was_meant(read):
    truth = read(SHORT)
    assert [label.when for label in truth.changes] == [75, 90]
    assert (truth.questions[0].answers, truth.questions[0].when) == (["no"], None)
    gone, come = truth.changes[1].records()
    assert (gone["type"], gone["names"], gone["from"], gone["to"]) == ("remove", ["vase"], [1, 2, 0.5], None)
    assert (come["type"], come["names"], come["from"], come["to"]) == ("add", ["teapot", "kettle"], None, [1, 2, 0.5])


@pytest.mark.parametrize(
    "saved",
    [
        SHORT.encode("utf-8-sig"),
        SHORT.encode("utf-16"),
        SHORT.replace("\n", "\r\n"),
        SHORT.replace("[teapot, kettle]", "teapot, kettle"),
        SHORT.replace("answer: no", "answer: False"),
        f"---\n{SHORT}...\n",
        SHORT.replace("color", "colour").replace("move", "Move").replace("red", "Red").replace("answer:", "answers:"),
    ],
)
def test_it_may_be_saved_in_any_usual_way(read, saved):
    assert read(saved) == read(SHORT)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("010", 10),
        ("0:30", 30),
        ("75:00.5", 4500.5),
        ("1:00:30", 3630),
        ("12.5 s", 12.5),
        ("1750000060.25", 1750000060.25),
        ("2026-05-01T09:00:30Z", datetime(2026, 5, 1, 9, 0, 30, tzinfo=timezone.utc).timestamp()),
        ("2026-05-01 09:00", datetime(2026, 5, 1, 9).timestamp()),
    ],
)
def test_times(read, text, seconds):
    assert read(SHORT.replace("time: 90", f"time: {text}")).changes[1].time == seconds


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("type: move", "type: moved", "line 2 (changes, entry 1, type): Input should be 'add', 'remove', 'move' or 'replace'"),
        ("color: red", "colr: red", "line 2 (changes, entry 1, colr): unknown key"),
        ("color: red", "color: crimson", "line 2 (changes, entry 1, color): 'crimson' is not a colour"),
        ("name: mug, ", "", "line 2 (changes, entry 1, name): it is missing"),
        ("time: 1:15, ", "", "line 2 (changes, entry 1): a change needs a `time` or a `visit`"),
        ("time: 90", "time: soon", "line 3 (changes, entry 2, time): 'soon' is not a time"),
        ("time: 90", "time: 1:75", "line 3 (changes, entry 2, time): '1:75' is not a time"),
        ("time: 90", "time: 1750000060250000000", "not milliseconds or nanoseconds"),
        ("    old_name: vase\n", "", "line 3 (changes, entry 2): a replace needs the `old_name`"),
        ("[1, 2, 0.5]", "[1, 2]", "line 7 (changes, entry 2, to): a position is [x, y, z]"),
        ("[1, 2, 0.5]", "[1, 2, nan]", "line 7 (changes, entry 2, to, entry 3): Input should be a finite number"),
        ("type: move", "type: remove, to: [0, 0, 0]", "line 2 (changes, entry 1): a change of the type remove has no `to`"),
        ("answer: no", "answer:", "line 10 (questions, entry 1, answer): it is empty"),
        ("questions:", "changes:", "line 8: not valid YAML: `changes` appears twice"),
        ("red}", "red", "not valid YAML: expected ',' or '}', but got '-' (while parsing a flow mapping, from line 2)"),
        (SHORT, "questions: [{question: Is it on?, answer: yes}]", "put a question in quotes"),
        (SHORT, "objects: [{size: 0.1}]", "line 1 (objects, entry 1): an object needs a `name`"),
        (SHORT, "objects: [{position: [0, 0, 0], size: 2}]", "an object needs a `name`"),
        (SHORT, "complete: {low: [0, 0, 1], high: [1, 1, 0]}", "line 1 (complete): `low` must not exceed `high`"),
        (SHORT, "# Nothing yet", "Write `changes: []` if nothing changed"),
        (SHORT, "- a list", "expected lines of `key: value`"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_place(read, old, new, said):
    with pytest.raises(TruthError) as raised:
        read(SHORT.replace(old, new))
    assert said in str(raised.value)
    assert "truth.yaml" in str(raised.value)


def test_a_yes_that_became_true_in_json_is_still_a_yes(read):
    truth = read(json.dumps({"questions": [{"question": "Any?", "answer": answer} for answer in (True, [False, 0])]}), "truth.json")
    assert [label.answers for label in truth.questions] == [["yes"], ["no", "0"]]


def test_json_mistakes_have_lines_too(read):
    text = json.dumps({"changes": [{"visit": "a", "type": "add", "names": ["mug"], "size": "big"}]}, indent="\t")
    with pytest.raises(TruthError, match=r"line 9 \(changes, entry 1, size\)"):
        read(text.encode("utf-8-sig"), "truth.json")
    with pytest.raises(TruthError, match="line 4: not valid JSON"):
        read(text.replace('"a"', "a"), "truth.json")


@pytest.mark.parametrize(
    ("content", "said"), [(b"#" * (LARGEST + 1), "10 MB"), (b"\x89MCAP0\x00", "not a truth file")], ids=["large", "bag"]
)
def test_what_is_no_truth_file_is_refused(read, content, said):
    with pytest.raises(TruthError, match=said):
        read(content)


def test_no_list_of_changes_says_nothing_about_them(read):
    assert read("changes:").labels_changes
    assert not read("objects: [{name: mug}]").labels_changes
