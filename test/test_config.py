import re
from argparse import Namespace
from pathlib import Path

import pytest

from scene_reasoning.cli import main
from scene_reasoning.cli.options import parameters_of, settings_of
from scene_reasoning.config import CameraTopics, Settings, checked, default_store, read_parameters
from scene_reasoning.errors import SettingsError

PARAMS = Path(__file__).parents[1] / "config" / "params.yaml"


def test_the_parameter_file_holds_every_default():
    values = read_parameters(PARAMS)
    assert values.pop("store") == ""
    assert checked(values) == Settings()
    assert set(Settings.model_fields) - set(values) == {"cameras", "topics"}  # ROS cannot load an empty list


def test_the_commented_example_loads(tmp_path):
    (tmp_path / "p.yaml").write_text(re.sub(r"# (cameras:|topics:|  +\w+:)", r"\1", PARAMS.read_text()))
    values = read_parameters(tmp_path / "p.yaml")
    assert set(values["topics"]["front"]) == set(CameraTopics.model_fields)
    del values["store"]
    assert checked(values).cameras == ("front", "rear")


@pytest.mark.parametrize(
    "text",
    [
        "period: 5\ntopics: {front: {frame: eye}}",
        "\ufeff# mine\r\nperiod: 5  # seconds\r\ntopics.front.frame: eye\r\n",
        "/**:\n  ros__parameters:\n    period: 5.0\n    topics:\n      front:\n        frame: eye\n",
        "robot:\n  a: {ros__parameters: {period: 5}}\n  b: {ros__parameters: {topics.front.frame: eye}}\n",
        "amcl: {ros__parameters: {alpha1: 2}}\nscene_reasoning: {ros__parameters: {period: '5', topics.front.frame: eye}}\n",
        "---\nperiod: 5e0\nplaces:\nmap_frame: /map\ncameras: []\nfixed: no\ncamera: Auto\ntopics.front.frame: eye\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "p.yaml").write_bytes(text.encode())
    assert checked(read_parameters(tmp_path / "p.yaml")) == checked({"period": 5.0, "topics": {"front": {"frame": "eye"}}})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("perod: 5", "perod: unknown key. Did you mean period"),
        ("topics: {rear: {colour: x}}", "topics.rear.colour: unknown key"),
        ("/a/**: {ros__parameters: {store: a}}\n/b/**: {ros__parameters: {store: b}}", "sections for /a and /b"),
        ("period: -1", "period: .*greater than"),
        ("period: 2,5", "period: .*number"),
        ("- a", "name: value"),
        ("a: [", "not valid YAML"),
        ("a: 2026-13-01", "not valid YAML"),
        ("period: 5\nvoxel: 0.1\nperiod: 10", "period twice, on lines 1 and 3"),
        ("/**:\n  ros__parameters:\n  period: 5", "period stands beside ros__parameters"),
        ("/**:\n  ros__parameters:\n    voxel: 0.1\nperiod: 5", "period stands outside ros__parameters"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, said):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(SettingsError, match=said):
        checked(read_parameters(tmp_path / "p.yaml"))


def test_one_camera_needs_no_brackets():
    assert checked({"cameras": "front"}).cameras + checked({"cameras": "a, b"}).cameras == ("front", "a", "b")


def test_a_robot_takes_the_sections_of_its_namespace(tmp_path):
    file = tmp_path / "p.yaml"
    file.write_text("/a/**: {ros__parameters: {period: 1}}\nb: {scene_reasoning_fusion: {ros__parameters: {period: 2}}}\n")
    assert [read_parameters(file, namespace) for namespace in ("a", "/a/arm", "/b")] == [{"period": 1}, {"period": 1}, {"period": 2}]
    for namespace in ("", "/ab", "/b/arm"):
        with pytest.raises(SettingsError, match="no section for the namespace"):
            read_parameters(file, namespace)


def test_each_namespace_has_its_own_store():
    assert len({default_store(name) for name in ("/", "/a", "/a/b", "/a_b", "/default")}) == 5
    assert default_store("") == default_store("/")


def test_the_commands_take_a_file_that_ros_dumped(tmp_path):
    dumped = "bag: '', rate: 0.0, params_file: p.yaml, period: 5.0, store: lab, start_type_description_service: true, use_sim_time: false"
    (file := tmp_path / "p.yaml").write_text(f"/scene_reasoning_fusion: {{ros__parameters: {{{dumped}}}}}")
    assert settings_of(Namespace(params_file=file, setting_flags=[])) == (Settings(period=5), "lab")


@pytest.mark.parametrize(
    "arguments",
    [
        ["objects", "--store", "~no-such-home"],
        ["objects", "--params-file", "~no-such-home"],
        ["replay", "~no-such-home"],
        ["replay", "bag", "--output", "~no-such-home"],
        ["ask", "--vqa-weights", "~no-such-home"],
    ],
)
def test_a_tilde_without_its_slash_gives_one_message(arguments, capsys):
    assert main(arguments) == 1
    assert "~no-such-home begins with an unknown home folder" in capsys.readouterr().err


def test_the_topics_of_all_sections_and_spellings_count(tmp_path):
    first, second = "{topics.a.frame: x, topics: {b: {frame: y}}}", "{topics: {c: {frame: z}}}"
    (file := tmp_path / "p.yaml").write_text(f"/**: {{ros__parameters: {first}}}\nscene_reasoning_fusion: {{ros__parameters: {second}}}")
    assert [(name, own.frame) for name, own in checked(read_parameters(file)).topics] == [("a", "x"), ("b", "y"), ("c", "z")]


def test_a_bag_on_the_command_line_stays_out_of_the_files_store(tmp_path):
    (file := tmp_path / "p.yaml").write_text("store: robot\nrate: 2")
    _, store, source = parameters_of(Namespace(params_file=file, setting_flags=[], bag="monday"))
    assert (store, source.bag, source.rate) == ("", "monday", 2)


def test_doctor_names_a_mistyped_model_folder(tmp_path):
    from scene_reasoning.cli.doctor import _models

    for name in (tmp_path / "absent", tmp_path):
        finding = _models(Settings(naming_model=str(name)))
        assert not finding.ok and str(name) in finding.message


def test_a_path_that_the_system_refuses_gives_one_message(capsys):
    assert main(["replay", "x" * 5000]) == 1
    assert "Check the path" in capsys.readouterr().err
