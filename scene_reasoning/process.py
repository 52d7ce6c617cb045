"""The processor that this process runs on, how its threads wait, and how its memory is reused."""

import ctypes
import os
import re
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def cpu_info(field: str) -> str:
    """A field of /proc/cpuinfo, such as "model name". Empty if this kind of processor has none."""
    found = re.search(rf"^{field}\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16 itself. Emulated, that is several times slower than float32."""
    return "avx512_bf16" in cpu_info("flags").split()


def wait_briefly() -> None:
    """Torch reads this on import. By default its idle threads spin for so long that they starve whatever shares the cores."""
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
        # Long enough to bridge two operations, since waking a thread costs as much as a small one.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def reuse_memory() -> None:
    """Has glibc keep freed tensors until `trim`, so that the next layer does not fault their pages in again."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def trim() -> None:
    """Gives back what glibc has kept."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
