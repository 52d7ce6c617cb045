import math
import random
from itertools import combinations

import numpy as np
import pytest
from toys import toy_pool

from scene_reasoning.scene.boxes import bottom, top
from scene_reasoning.scene.relations import support_of
from scene_reasoning.training.vqa.manipulation import VARIANTS, variants
from scene_reasoning.training.vqa.recipe import Data
from scene_reasoning.training.vqa.rooms import overlap, plain_room
from scene_reasoning.training.vqa.scans import pack_scans, unpack_scans
from scene_reasoning.training.vqa.sensing import NOTHING, complete, perceived
from scene_reasoning.training.vqa.simulated import room_scans, stock

POOL = toy_pool()


@pytest.mark.parametrize("seed", range(3))
def test_variants_keep_place_heading_and_volume_and_nothing_overlaps_or_floats(seed):
    room, _ = plain_room(POOL, random.Random(seed), 12)
    found = list(variants(room, POOL, random.Random(seed)))
    assert 0 < len(found) <= VARIANTS == 10
    for variant in [room, *found]:
        things = [thing for _, thing in variant]
        assert not any(overlap(*pair) for pair in combinations(things, 2))
        for (_, old), new in zip(room, things, strict=True):
            assert (new.yaw, new.position[:2]) == (old.yaw, old.position[:2])
            assert 1 / 1.5 <= math.prod(new.size) / math.prod(old.size) <= 1.5
            assert bottom(new) < 1e-6 or abs(bottom(new) - top(support_of(new, things, 0.0).base)) < 1e-6
    for variant in found:
        assert 2 * sum(new.truth.label != old.truth.label for new, old in zip(variant, room, strict=True)) >= len(room)


def test_a_room_that_cannot_be_changed_gives_no_variant():
    room, _ = plain_room(POOL, random.Random(0), 12)
    assert list(variants(room, POOL[:1], random.Random(0))) == []


def test_training_never_meets_the_other_splits_models():
    used = {split: {item.split for item in stock(POOL, split, random.Random(0))} for split in ("train", "valid", "test")}
    assert used == {"train": {"train"}, "valid": {"train", "valid"}, "test": {"train", "test"}}


def test_perception_misses_splits_and_imagines_and_a_complete_scan_does_not():
    room, _ = plain_room(POOL, random.Random(0), 20)
    ids = [thing.id for _, thing in room]
    seen = [[identity for identity, _ in perceived(room, 32, np.random.default_rng(seed))] for seed in range(5)]
    assert any(NOTHING in each for each in seen) and any(set(ids) - set(each) for each in seen)
    whole = list(complete(room, 32, np.random.default_rng(0)))
    assert [(identity, body.record.size) for identity, body in whole] == [(thing.id, thing.size) for _, thing in room]


def test_scans_are_seeded_and_survive_a_shard():
    data = Data(points=16, rounds=1, things=(8, 8))
    [scan], [again], [other] = (room_scans(POOL, data, split, False, 0) for split in ("train", "train", "test"))
    [read] = unpack_scans(pack_scans([scan]))
    assert scan.questions and scan.questions == again.questions == read.questions != other.questions
    assert [body.record for body in read.bodies] == [body.record for body in scan.bodies]
    assert (read.labels, read.relations) == (scan.labels, scan.relations)
    assert np.array_equal(read.bodies[-1].points, scan.bodies[-1].points)
