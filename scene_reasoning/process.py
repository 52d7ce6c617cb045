"""How this process's threads wait and its memory is reused, which decides a fifth of a network's time on a small computer."""

import ctypes
import os

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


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
