"""The Python names, commands, flags, settings, figures and recipes that the docs of 0.2.0 show must keep working."""

import inspect
import pkgutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from scene_reasoning.cli import main
from scene_reasoning.config import Settings, Source
from scene_reasoning.evaluation.acceptance import SUITES
from scene_reasoning.evaluation.figures import FIGURES

NAMES = {
    "config": "Settings",
    "errors": "SceneReasoningError",
    "evaluation.question_engine": "Question balanced drawn",
    "memory:SceneMemory": "replay(bags) observe(frame) close_step process claim(role) admit(bags) latest reach processed scene(at) "
    "objects(at) changes(since,at) history(at) warnings ask(question,at,engine) cloud(at) pictures keyframes(at) images megabytes "
    "prune relabel close",
    "memory": "SceneMemory(store,settings,create)",
    "query": "Answerer(settings) Answerer.load",
    "query.executor": "Executor Executor.run",
    "query.program": "Condition Program Things",
    "ros.client": "SceneClient SceneClient.ask SceneClient.snapshot SceneClient.changes SceneClient.objects",
    "scene.frame": "Frame",
    "scene.records": "Answer Scene Step",
    "scene.vocabulary": "load_vocabulary",
    "sim": "tiny demo(seed) random_room ceiling patrol bench read_catalog(folder) write_bag(path,frames,jpeg,compressed_depth) "
    "write_recording frame_messages Scenario.frames Scenario.scene Scenario.truth Scenario.view(shot)",
}
FLAGS = {
    "replay": "store params-file json camera fixed period captioner captioner-weights device engine vqa-weights output ask",
    "changes": "store params-file json at since",
    "objects": "store params-file json at",
    "ask": "store params-file json at engine vqa-weights",
    "relabel": "store params-file json",
    "eval": "params-file json camera fixed period captioner-weights vqa-weights device truth draft store "
    "output report captioner engine min max jobs scheduler verbose",
    "report": "store params-file json at camera fixed period captioner captioner-weights device output pictures",
    "export": "store params-file json at output only",
    "prune": "store params-file json budget",
    "run": "store params-file camera fixed period captioner captioner-weights device engine vqa-weights namespace bag rate",
    "demo": "store params-file json device",
    "doctor": "params-file json camera fixed namespace seconds",
    "generate": "json data set assets jobs",
    "train": "json data set output",
    "test": "json data set weights",
    "bench": "params-file json device threads size bags seed",
    "fetch-models": "params-file json",
}
SETTINGS = """camera fixed map_frame frame_rate max_skew best_effort image_size max_range period settle voxel budget keep_free vocabulary
places captioner captioner_weights engine vqa_weights segmenter_model naming_model device threads"""
SCORES = """precision recall f1 false_ends changes type name color caption bleu4 rouge_l meteor false_alarms_per_hour wait_s delay_s
object_recall listed_objects qa_right qa_wrong questions answer_ms replay_s realtime"""
RECIPES = {
    "captioning": "paper room shipped small",
    "vqa": "clevr3d l-lstm l-transformer l-v-transformer own-store paper plain-only shipped short",
}


@pytest.mark.parametrize("home", NAMES)
def test_python_names(home):
    for name, _, arguments in (word.rstrip(")").partition("(") for word in NAMES[home].split()):
        found = pkgutil.resolve_name(f"scene_reasoning.{home}{'.' if ':' in home else ':'}{name}")
        if arguments:
            wanted = arguments.split(",")
            assert [one for one in inspect.signature(found).parameters if one != "self"][: len(wanted)] == wanted, name


@pytest.mark.parametrize("module", ["evaluation.acceptance", "perception.text", "training.parser"])
def test_modules_that_are_run(module):
    assert 'if __name__ == "__main__":' in Path(find_spec(f"scene_reasoning.{module}").origin).read_text()


@pytest.mark.parametrize("command", [*FLAGS, "node"])
def test_commands_and_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert {f"--{flag}" for flag in FLAGS.get(command, "help").split()} <= set(capsys.readouterr().out.split())


def test_settings_figures_suites_and_recipes():
    assert set(SETTINGS.split()) <= {*Settings.model_fields, *Source.model_fields}
    assert set(SCORES.split()) <= set(FIGURES)
    assert {"ceiling", "patrol", "fixed", "questions-graph", "questions"} <= set(SUITES)
    recipes = [Path(__file__).parents[1] / f"training/{task}/{name}.yaml" for task, names in RECIPES.items() for name in names.split()]
    assert [recipe for recipe in recipes if not recipe.exists()] == []
