"""SceneMemory as a whole, on the bags of three visits to a table."""

import gc
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from running import cli, records
from stage import Stage, contents, fuse, opened, rows

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError, SettingsError, StoreError


@pytest.fixture
def copy(replayed, tmp_path):
    return shutil.copytree(replayed.store, tmp_path / "copy")


def test_a_restart_after_a_failed_write_equals_an_undisturbed_replay(replayed, tmp_path):
    options = "--period", 0, "--store", tmp_path
    with opened(tmp_path) as memory, opened(replayed.store) as whole:
        rows(tmp_path, "CREATE TRIGGER failing BEFORE INSERT ON pictures BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        failed = cli("replay", *replayed.bags, *options)
        assert failed.returncode == 1 and "disk is full" in failed.stderr
        assert (memory.latest(), memory.processed()) == (2, 1)
        assert whole.objects(at=1) == memory.objects() != []
    rows(tmp_path, "DROP TRIGGER failing")
    assert records("replay", *replayed.bags[::-1], *options) == replayed.steps[1:]
    assert contents(tmp_path) == contents(replayed.store)


def test_replaying_again_adds_nothing(replayed, copy):
    with opened(copy) as memory:
        assert list(memory.replay([*replayed.bags, replayed.bags[0]])) == []
        with opened(copy) as second, pytest.raises(StoreError, match="already runs captioning"):
            second.claim("captioning")
    assert contents(copy) == contents(replayed.store)


def test_a_step_that_a_replay_leaves_open_is_not_stored(tmp_path):
    frame = Stage().frame(0)
    blind = [replace(frame, stamp=frame.stamp + seconds * 10**9, depth=frame.depth * 0) for seconds in (0, 11, 12)]
    with opened(tmp_path / "store", period=10) as memory:
        steps = memory.replay([sim.write_bag(tmp_path / "bag", blind)])
        assert next(steps).snapshot.id == 1
    assert rows(tmp_path / "store", "SELECT id FROM snapshots") == [(1,)]


def test_another_recording_of_an_earlier_time_is_refused(replayed, copy, tmp_path):
    other = sim.write_bag(tmp_path / "other", [Stage().frame(0)])
    with opened(copy) as memory:
        with pytest.raises(StoreError, match="older than the store's history"):
            list(memory.replay([other]))
        with pytest.raises(StoreError, match="overlap in time"):
            list(memory.replay([other, replayed.bags[0]]))
    assert contents(copy) == contents(replayed.store)


def test_every_bag_is_checked_before_any_is_stored(replayed, tmp_path):
    with opened(tmp_path) as memory:
        with pytest.raises(SensorError, match="There is no bag"):
            list(memory.replay([replayed.bags[0], tmp_path / "missing"]))
        assert memory.latest() is None


def test_an_empty_store_reads_as_empty(tmp_path):
    with opened(tmp_path) as memory:
        assert (memory.scene(), memory.objects(), memory.changes()) == (None, [], [])
        assert [part.shape for part in memory.cloud()] == [(0, 3)] * 2


def test_unknown_and_unprocessed_ids_are_explained(copy):
    with opened(copy) as memory:
        fuse(memory, Stage().frame(600))
        assert memory.scene().snapshot.id == 3
        for at, words in ((4, "has not been processed yet"), (5, "It holds 1 to 4"), (0, "no snapshot 0"), (2**70, "no snapshot")):
            with pytest.raises(StoreError, match=words):
                memory.objects(at)
        for change in (99, 2**70):
            with pytest.raises(StoreError, match=f"no change {change}"):
                memory.pictures(change)


def test_a_new_name_reaches_other_readers_and_spares_the_past(copy):
    with opened(copy) as memory, opened(copy) as reader:
        thing, past = reader.objects()[0], reader.objects(at=2)
        assert memory.relabel(thing.id, "  Spare   Part ").label == "spare part"
        assert reader.objects()[0].label == "spare part"
        assert memory.objects(at=2) == past
        with pytest.raises(StoreError, match="There is no object 999"):
            memory.relabel(999, "mug")
        for name in (" ", "x" * 61, "bell\a"):
            with pytest.raises(SettingsError, match="1 to 60 printable"):
                memory.relabel(thing.id, name)


def test_threads_read_what_one_thread_reads(replayed):
    def read(memory, at):
        return memory.objects(at), memory.changes(at=at), memory.cloud(at)[0].tobytes()

    with opened(replayed.store) as alone, opened(replayed.store) as shared, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(read, [shared] * 3, (3, 1, 2))) == [read(alone, at) for at in (3, 1, 2)]


def test_another_naming_model_is_refused_and_a_copy_is_not(copy, tmp_path):
    from scene_reasoning.perception.backends.pretrained import CONFIG, WEIGHTS, local_folder

    (other := tmp_path / "other").mkdir()
    for name in (CONFIG, WEIGHTS):
        (other / name).write_text("{}")
    for model in (other, "owner/model"):
        with opened(copy, naming_model=str(model)) as memory:
            assert memory.objects()
            for use in (lambda memory: memory.claim("captioning"), lambda memory: memory.ask("Where is the mug?")):
                with pytest.raises(StoreError, match="were learnt with the model google/siglip2"):
                    use(memory)
    with opened(copy, naming_model=str(local_folder(Settings().naming_model))) as memory:
        assert memory.ask("Where is the mug?").status == "answered"


def test_closing_frees_the_models_and_the_views(copy):
    gc.disable()
    try:
        with opened(copy) as memory:
            memory.claim("captioning")
            memory.claim("fusion")
            memory.cloud()
            jobs = [weakref.ref(job) for job in (memory._processor._perceiver, memory._fuser, memory._clouds)]
        assert [job() for job in jobs] == [None] * 3
    finally:
        gc.enable()
