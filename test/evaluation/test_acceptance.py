from collections import Counter
from types import SimpleNamespace

import pytest

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.evaluation import acceptance
from scene_reasoning.evaluation.cache import versions
from scene_reasoning.evaluation.driver import Job, Run, Trial
from scene_reasoning.evaluation.figures import Target, counted
from scene_reasoning.evaluation.scoring import Score
from scene_reasoning.evaluation.simulated import Simulation, pair_counts
from scene_reasoning.memory import SceneMemory


@pytest.fixture
def coin(monkeypatch, tmp_path):
    """A suite in which even seeds are right and seed 9 fails. The fixture lists the seeds that it has run."""
    ran = []

    def source(name, seed, _):
        def prepare(run, store):
            ran.append(seed)
            if seed == 9:
                raise SensorError("The coin is lost.")
            mistakes = [{"snapshot": 1, "text": f"{seed} is odd"}] * (seed % 2)
            return Trial(None, lambda *_: Score(Counter(questions=1, right_answers=1 - seed % 2), mistakes=mistakes))

        return SimpleNamespace(name=name, prepare=prepare)

    monkeypatch.setattr(acceptance, "SUITES", {"coin": acceptance.Suite(range(2), source, [Target("qa_right", 0.6)])})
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
    for flags, kept in (([], ["results.json"]), (["--keep-stores"], ["results.json", "store"])):
        acceptance.main(["--seeds", "0", *flags])
        assert sorted(path.name for path in tmp_path.glob(".acceptance/*/coin-0/*")) == kept


def test_wrong_arguments_are_named(coin, capsys):
    assert acceptance.main(["--assets", "nowhere"]) == 2
    assert "nowhere/catalog.csv" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        acceptance.main(["dice"])
    assert "choose from coin" in capsys.readouterr().err


@pytest.mark.parametrize("changed", ["code", "numpy"])
def test_results_of_other_code_or_libraries_are_not_reused(coin, monkeypatch, changed):
    acceptance.main([])
    monkeypatch.setitem(versions(), changed, "other")
    acceptance.main([])
    assert coin == [0, 1, 0, 1]


def test_a_seed_that_failed_is_run_again(coin, capsys):
    assert [acceptance.main(["--seeds", "9"]) for _ in range(2)] == [2, 2]
    assert (coin, capsys.readouterr().err) == ([9, 9], "The coin is lost.\n" * 2)


def test_silence_and_false_alarms_are_scored_for_each_pair():
    bench = sim.bench(0, rounds=1)
    silent = counted(pair_counts(bench, [[]] * 6))
    assert [silent[name] for name in ("pair_type", "unchanged_alarms", "people_ends")] == [0.2, 0, 0]

    idle = next(visit for visit in bench.visits if visit.event == "none")
    ghost = {"type": "add", "from": None, "label": "sponge", "color": None, "caption": "A sponge was added."}
    ghosts = [ghost | {"to": idle.shots[3].people[0].world_from_model[:3, 3].tolist()}, ghost | {"to": [-1, -1, 0]}]
    noisy = counted(pair_counts(bench, [ghosts if visit is idle else [] for visit in bench.visits]))
    assert [noisy[name] for name in ("pair_type", "unchanged_alarms", "people_ends")] == [0, 1, 1]


def test_a_simulation_is_scored_by_the_rules_of_eval(replayed):
    """The store holds the scenario already, so its frames are not fed again."""
    job = Job(Simulation("tiny", sim.tiny), Settings(), ("program",), replayed.store)
    with SceneMemory(replayed.store, create=False) as memory:
        figures = job.source.prepare(Run(job), job.store).score(memory, {}, "program").figures()
    assert [figures[name] for name in ("changes", "f1", "truthful", "listed_objects", "people_ends")] == [3, 1, 1, 4, 0]
    # The table has a laptop on it, and may be called a desk, which its label does not accept.
    assert figures["object_found"] in (0.75, 1)
