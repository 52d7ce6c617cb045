import pytest
from chronicle import CABINET, DESK, EXIT, FLOOR
from stage import rows

from scene_reasoning.errors import StoreError, WordingError
from scene_reasoning.memory import SceneMemory


def told(memory):
    return [(alert.watch, alert.sentence) for alert in memory.alerts()]


def test_leaving_a_place_fires_once_for_each_departure(room, memory):
    answer = memory.ask("Tell me if the laptop leaves the desk")
    assert (answer.status, answer.sentence) == ("accepted", "I will tell you if the gray laptop leaves the desk.")
    assert answer.targets == (room.laptop,)
    for place in ((-0.4, 3, 0.75), CABINET, FLOOR, DESK):
        room.move(room.laptop, place)
        room.move(room.mug, place)
        room.step()
    room.remove(room.laptop)
    room.step()
    assert told(memory) == told(memory) == [(1, "move laptop."), (1, "remove laptop.")]
    assert [alert.change for alert in memory.alerts()] == [3, 9]
    assert len(memory.alerts(at=3)) == len(memory.alerts(since=memory.alerts()[0].stamp)) == len(memory.alerts(after=1)) == 1


def test_an_object_is_still_guarded_when_the_map_lacks_its_place(room, memory):
    watch = memory.watch("the laptop leaves the sofa")
    assert watch.sentence == "I will tell you if the gray laptop is moved or taken. I have not seen the sofa yet."
    room.move(room.laptop, CABINET)
    room.step()
    assert told(memory) == [(1, "move laptop.")]


def test_a_return_fires_even_under_a_new_id(room, memory):
    pear = room.list("pear", "green", (-0.5, 3, 0.75))
    room.step()
    room.remove(pear)
    room.step()
    assert memory.watch("let me know when the pear is back").sentence == "I will tell you if the green pear is back."
    for act in (
        lambda: room.add("apple", "green", FLOOR),
        lambda: room.move(pear, CABINET),
        lambda: room.remove(pear),
        lambda: room.add("pear", "green", FLOOR),
    ):
        act()
        room.step()
    assert told(memory) == [(1, "add pear.")] * 2


@pytest.mark.parametrize("eager", [True, False])
def test_a_duration_needs_a_sighting_after_it_however_late_the_check(room, memory, eager):
    def step(minutes, looking=True):
        room.step(minutes, looking)
        return eager and told(memory)

    watch = memory.watch("alert me if anything is left in the fire exit for ten minutes")
    assert watch.sentence == "I will tell you if anything is put in the zone Fire exit and stays there for 10 minutes."
    bag, box = room.add("bag", "red", EXIT), room.add("box", "brown", (-2.5, 0, 0))
    room.add("ball", "red", FLOOR)
    step(1)
    room.remove(bag)
    room.move(box, (-3.5, 0, 0))
    step(5)
    assert not step(30, looking=False)
    for _ in range(3):
        step(1)
    room.remove(box)
    step(1)
    assert told(memory) == [(1, "add box. It has been there for 10 minutes.")]
    assert memory.alerts()[0].stamp == memory.scene(5).snapshot.stamp


def test_what_is_there_already_counts_and_a_zone_holds_its_inner_zones(room, memory):
    room.add("box", "brown", EXIT)
    room.step()
    memory.watch("a box stays in the west wing for 5 minutes")
    room.step(6)
    assert len(memory.alerts()) == 1
    (change,) = memory.changes()
    assert (change.zone, change.source_zone, change.size) == ("Fire exit", None, (0.1, 0.1, 0.1))


def test_an_absence_must_last(room, memory):
    memory.watch("the mug is missing for an hour")
    for act, minutes in ((lambda: room.remove(room.mug), 1), (lambda: room.move(room.mug, DESK), 30), (lambda: room.remove(room.mug), 60)):
        act()
        room.step(minutes)
    assert not memory.alerts()
    room.step(61)
    assert [alert.change for alert in memory.alerts()] == [3]


def test_a_move_that_explains_an_add_is_the_same_event(room, memory):
    memory.watch("anything is put on the cabinet")
    memory.watch("the mug leaves the desk")
    twin = room.add("mug", "red", CABINET)
    room.step()
    room.move(room.mug, CABINET, explains=twin)
    room.step()
    assert told(memory) == [(1, "add mug."), (2, "move mug.")]


def test_watches_outlive_the_process_and_a_failed_send_is_tried_again(room, memory):
    first = memory.watch("a bottle appears")
    assert memory.watch("Tell me when a bottle turns up").id == first.id
    room.add("bottle", "green", FLOOR)
    room.step()
    with pytest.raises(ZeroDivisionError):
        memory.publish_alerts(lambda alert: 1 / 0)
    rows(room.folder, "DELETE FROM watch_progress")
    sent = []
    with SceneMemory(room.folder) as again:
        again.publish_alerts(sent.append)
        again.publish_alerts(sent.append)
        assert again.unwatch(first.id) == first
        room.add("bottle", "red", FLOOR)
        room.step()
        assert sent == again.alerts()
        assert len(sent) == 1
        assert again.watch("a bottle appears").id != first.id


def test_a_watch_does_not_pass_to_the_object_that_gets_a_forgotten_id(room, memory):
    room.add("pear", "green", FLOOR)
    room.step()
    memory.watch("the pear moves")
    memory.forget_after(1)
    assert rows(room.folder, "SELECT json_extract(reading, '$.objects') FROM watches") == [("[]",)]
    assert memory.alerts() == []


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("anything is left in the loading dock", "no zone or object"),
        ("a blorp appears", "blorp"),
        ("a person appears", "people"),
        ("someone enters the fire exit", "people"),
        ("", "did not understand"),
    ],
)
def test_a_watch_that_could_never_fire_is_refused(memory, rule, cause):
    with pytest.raises(WordingError, match=cause):
        memory.watch(rule)
    assert memory.ask(f"Alert me if {rule}").status in ("not_understood", "unsupported")
    assert not memory.watches()
    with pytest.raises(StoreError, match="no watch"):
        memory.unwatch(2**70)
