from collections import Counter

import pytest

from scene_reasoning import sim
from scene_reasoning.evaluation import acceptance
from scene_reasoning.evaluation.changes import figures, score_visits
from scene_reasoning.evaluation.metrics import ratios
from scene_reasoning.evaluation.results import fingerprint
from scene_reasoning.evaluation.suite import Suite, Target


@pytest.fixture
def coin(monkeypatch, tmp_path):
    """A suite in which even seeds are right. The fixture lists the seeds that it has run."""
    ran = []

    def run(seed, trial):
        ran.append(seed)
        trial.store.mkdir()
        if seed % 2:
            trial.say(f"{seed} is odd")
        return Counter(tosses=1, even=1 - seed % 2)

    suite = Suite("coin", range(2), run, lambda tally: ratios(tally, {"share": ("even", "tosses")}), [Target("share", 0.6)])
    monkeypatch.setattr(acceptance, "SUITES", {"coin": suite})
    monkeypatch.chdir(tmp_path)
    return ran


def test_a_run_resumes_and_its_status_follows_the_targets(coin, capsys):
    assert acceptance.main([]) == 1
    assert "0.500 (>= 0.6: MISSED)" in capsys.readouterr().out
    assert acceptance.main(["coin", "--seeds", "0", "1", "2", "--verbose"]) == 0
    printed = capsys.readouterr().out
    assert "0.667 (>= 0.6: met)" in printed
    assert "1 is odd" in printed
    assert coin == [0, 1, 2]


def test_stores_are_kept_only_on_request(coin, tmp_path):
    for flags, kept in (([], ["coin-0.json"]), (["--keep-stores"], ["coin-0.json", "coin-0.store"])):
        acceptance.main(["--seeds", "0", *flags])
        assert sorted(path.name for path in tmp_path.glob(".acceptance/*/*")) == kept


def test_wrong_arguments_are_named(coin, capsys):
    assert acceptance.main(["--assets", "nowhere"]) == 2
    assert "nowhere/catalog.csv" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        acceptance.main(["dice"])
    assert "choose from coin" in capsys.readouterr().err


def test_any_edit_makes_results_stale_but_compiling_does_not(tmp_path):
    (tmp_path / "code.py").write_text("a = 1")
    before = fingerprint(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__/code.pyc").write_text("compiled")
    assert fingerprint(tmp_path) == before
    (tmp_path / "code.py").write_text("a = 2")
    assert fingerprint(tmp_path) != before


def test_silence_and_false_alarms_are_scored_for_each_pair():
    bench = sim.bench(0, rounds=1)
    silent = figures(score_visits(bench, [[]] * 6, print))
    assert [silent[name] for name in ("f1", "pair_type", "unchanged_alarms", "people_ends")] == [0, 0.2, 0, 0]

    idle = next(visit for visit in bench.visits if visit.event == "none")
    ghost = {"type": "add", "from": None, "label": "sponge", "color": None, "caption": "A sponge was added."}
    ghosts = [ghost | {"to": idle.shots[3].people[0].world_from_model[:3, 3].tolist()}, ghost | {"to": [-1, -1, 0]}]
    noisy = figures(score_visits(bench, [ghosts if visit is idle else [] for visit in bench.visits], print))
    assert [noisy[name] for name in ("false_ends", "pair_type", "unchanged_alarms", "people_ends")] == [2, 0, 1, 1]
