"""The Fast DDS profile that makes room for large images."""

import shutil
from collections.abc import Mapping
from pathlib import Path

PROFILE = Path(__file__).parents[1] / "data" / "fastdds.xml"
SEGMENT = 2**26
"""The bytes of shared memory that it takes for each process."""
_USERS_OWN = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
_FOUND_BY_DDS = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def profile_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """The environment variables that apply the profile, or none if it would override the user's choice or cannot work."""
    own = any(map(environment.get, _USERS_OWN)) or any(Path(name).exists() for name in _FOUND_BY_DDS)
    # The profile has a UDP transport on every interface.
    confined = environment.get("ROS_LOCALHOST_ONLY") == "1" or environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    # A container has 64 MB by default, and other processes need theirs too.
    room = Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free >= 4 * SEGMENT
    return {_USERS_OWN[0]: str(PROFILE)} if room and not own and not confined else {}
