"""Keeps the tests' ROS traffic on this computer and in a domain of its own, and their stores out of the user's home."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(50 + os.getpid() % 50)
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ.pop("ROS_DISCOVERY_SERVER", None)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"


@pytest.fixture(scope="session", autouse=True)
def ros_home(tmp_path_factory):
    os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))


@pytest.fixture(scope="session")
def recordings():
    """The folder of real recordings beside the repository."""
    folder = Path(__file__).parents[2] / "shared" / "recordings"
    if not folder.is_dir():
        pytest.skip("the real recordings are not in ../shared/recordings")
    return folder


@pytest.fixture(scope="session")
def replayed(tmp_path_factory):
    """Three short visits to a table as bags, and the store and the lines that `replay` makes of them. Leave the store as it is."""
    from running import records

    from scene_reasoning import sim

    folder = tmp_path_factory.mktemp("replayed")
    bags = sim.write_recording(folder, sim.tiny(), jpeg=True, compressed_depth=True)
    return SimpleNamespace(bags=bags, store=folder / "store", steps=records("replay", *bags, "--period", 0, "--store", folder / "store"))
