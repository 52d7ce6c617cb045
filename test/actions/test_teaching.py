import pytest
from chronicle import CABINET, FLOOR

from scene_reasoning.errors import SettingsError, StoreError


def words(memory, at=None):
    return {thing.id: (thing.label, thing.name) for thing in memory.objects(at)}


def test_a_name_adds_to_the_kind_and_stays_with_its_object(room, memory):
    answer = memory.ask("That is Anna's mug")
    assert (answer.status, answer.sentence) == ("accepted", "I will remember that the red mug on the desk is Anna's mug.")
    twin = room.add("mug", "red", FLOOR, like=room.mug)
    room.step()
    assert (words(memory)[room.mug], words(memory)[twin]) == (("mug", "Anna's mug"), ("mug", None))
    assert memory.ask("How many mugs are there?").answer == "2"
    assert memory.ask("That is Bob's mug").status == "ambiguous"
    assert [found.object.id for found in memory.find("Anna's mug")] == [room.mug]


def test_that_is_the_object_last_talked_of(room, memory):
    assert memory.ask("That is Mr Blue", conversation="a").status == "ambiguous"
    memory.ask("Where is the laptop?", conversation="a")
    assert memory.ask("That is Mr Screen", conversation="a").targets == (room.laptop,)
    assert memory.ask("Tell me if it moves", conversation="a").sentence == "I will tell you if Mr Screen is moved or taken."
    room.remove(room.laptop)
    room.step()
    assert memory.alerts()[0].sentence == "Mr Screen: remove laptop."


def test_a_taught_kind_is_recognised_by_its_pictures(room, memory):
    bucket = room.list("bucket", "blue", CABINET)
    room.step()
    assert memory.ask("that's not a bucket, it's a jug").status == "accepted"
    alike, other = room.add("bucket", "blue", FLOOR, like=bucket), room.add("bucket", "red", (1, 0, 0))
    larger = room.add("bucket", "blue", (2, 0, 0), like=bucket, size=(0.4, 0.4, 0.4))
    room.step()
    assert [words(memory)[one][0] for one in (bucket, alike, other, larger)] == ["jug", "jug", "bucket", "bucket"]
    memory.relabel(alike, "vase")
    assert [words(memory)[one][0] for one in (bucket, alike)] == ["jug", "vase"]


@pytest.mark.parametrize(
    ("name", "relabel", "shared"),
    [("defibrillator", False, True), ("a spectrometer", False, True), ("fluffy", False, False), ("spectrometer", True, True)]
    + [(name, True, False) for name in ("anna's mug", "visitor mug")],
)
def test_only_kinds_pass_to_lookalikes(room, memory, name, relabel, shared):
    twin = room.add("mug", "red", FLOOR, like=room.mug)
    room.step()
    memory.teach(room.mug, name, relabel)
    assert (words(memory)[twin] == words(memory)[room.mug]) == shared
    assert words(memory, 1)[room.mug] == ("mug", None)


def test_a_name_follows_an_object_that_turns_out_to_be_another(room, memory):
    twin = room.add("mug", "red", CABINET)
    room.step()
    memory.teach(twin, "Anna's mug")
    room.move(room.mug, CABINET, explains=twin)
    room.step()
    assert words(memory)[room.mug] == ("mug", "Anna's mug")


def test_bad_lessons_are_refused(room, memory):
    for name in ("", " ", "x" * 61, "a\0b"):
        with pytest.raises(SettingsError, match="1 to 60"):
            memory.teach(room.mug, name)
    with pytest.raises(StoreError, match="no object"):
        memory.teach(2**70, "Bob")
    assert memory.ask("The piano is Anna's").status == memory.ask("Object 99 is a jug").status == "not_seen"
