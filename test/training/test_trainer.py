import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from scene_reasoning.errors import SettingsError
from scene_reasoning.training.shards import make_shards, read_shards
from scene_reasoning.training.trainer import Schedule, fit

SCHEDULE = Schedule(epochs=4, batch=8, rate=0.2)


class Line(torch.nn.Module):
    """Learns y = 3x + 1, and is interrupted after so many batches."""

    def __init__(self, batches=10**9):
        super().__init__()
        torch.manual_seed(0)
        self.line, self.batches, self.seen = torch.nn.Linear(1, 1), batches, set()

    def forward(self, x):
        if self.training:
            self.batches -= 1
            self.seen |= set(x.flatten().tolist())
            x = x + 0.01 * torch.randn_like(x)
        if self.batches < 0:
            raise KeyboardInterrupt
        return {"loss": ((self.line(x).float() - 3 * x - 1) ** 2).mean()}


def run(network, output, schedule=SCHEDULE):
    points = torch.linspace(-1, 1, 160)[:, None]
    return fit(network, points, points[::10], default_collate, schedule, output)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    figures = run(whole := Line(), tmp_path / "whole")
    assert figures["loss"] < 0.01
    assert list((tmp_path / "whole" / "tensorboard").glob("events.*"))
    with pytest.raises(KeyboardInterrupt):
        run(Line(batches=50), tmp_path / "cut")
    assert run(resumed := Line(batches=40), tmp_path / "cut") == figures
    assert torch.equal(resumed.line.weight, whole.line.weight)
    with pytest.raises(SettingsError, match="another network, schedule"):
        run(Line(), tmp_path / "cut", Schedule(batch=4))


def test_two_processes_share_the_data_and_agree(tmp_path):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*command, __file__, tmp_path], check=True, timeout=300)
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in "01")
    assert first["weight"] == second["weight"] == pytest.approx(3, abs=0.3)
    assert len(first["seen"]) == len(second["seen"]) == 80
    assert not set(first["seen"]) & set(second["seen"])
    assert (first["main"], second["main"]) == (True, False)


def test_only_missing_shards_are_made_and_other_settings_are_refused(tmp_path):
    def make(number):
        return {"values": np.random.default_rng(number).random(3)}

    assert make_shards(tmp_path, 2, make, {"size": 3}) == 2
    with pytest.raises(SettingsError, match="lacks 2 of its 4"):
        read_shards(tmp_path, 4)
    assert make_shards(tmp_path, 4, make, {"size": 3}, jobs=2) == 2
    assert [shard["values"].tolist() for shard in read_shards(tmp_path, 4)] == [make(n)["values"].tolist() for n in range(4)]
    with pytest.raises(SettingsError, match="other settings"):
        make_shards(tmp_path, 4, make, {"size": 5})


def test_damaged_or_foreign_files_are_named(tmp_path):
    make_shards(tmp_path, 1, lambda _: {"values": np.zeros(3)}, {"size": 3})
    with pytest.raises(SettingsError, match="another value of size"):
        read_shards(tmp_path, 1, {"size": 4})
    for name in ("00000.npz", "checkpoint.pt"):
        (tmp_path / name).write_bytes(b"PK\x03\x04")
    with pytest.raises(SettingsError, match=r"00000\.npz.*Delete it"):
        read_shards(tmp_path, 1)
    with pytest.raises(SettingsError, match=r"checkpoint\.pt is damaged"):
        run(Line(), tmp_path)
    with pytest.raises(SettingsError, match="Cannot write"):
        make_shards(tmp_path / "00000.npz", 1, dict, {})


if __name__ == "__main__":
    import os
    from pathlib import Path

    folder, line = Path(sys.argv[1]), Line()
    main = run(line, folder, Schedule(epochs=1, batch=2, rate=0.3)) is not None
    torch.save({"weight": line.line.weight.item(), "seen": sorted(line.seen), "main": main}, folder / f"{os.environ['RANK']}.pt")
