"""What a benchmark case is, and how one is timed.

`python bench/run.py` runs the `cases(large)` of every other module here.
"""

import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_ENOUGH_SECONDS = 2.0


@dataclass(frozen=True)
class Case:
    """`ours` and `theirs` do the same work, and return what `agree` compares.

    `target` is the least ratio of their time to ours. `product` is (rows, inner, columns) of a
    bare float32 matrix product with as many operations as our kernel, if it has such a limit.
    """

    work: str
    size: str
    peer: str
    target: float
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    agree: Callable[[Any, Any], bool]
    product: tuple[int, int, int] | None = None


_program_peaks: list[int] = []


def program(command: Sequence[object] | str, **options: Any) -> str:
    """Run a whole process, or a shell line, noting its peak memory. Returns what it printed."""
    words = ["bash", "-o", "pipefail", "-c", command] if isinstance(command, str) else command
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["time", "-f", "%M", "-o", peak.name, *map(str, words)]
        done = subprocess.run(timed, capture_output=True, text=True, **options)
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
        _program_peaks.append(1024 * int(peak.read()))
    return done.stdout


def timed(function: Callable[[], Any]) -> tuple[Any, float, int]:
    """The result, the best of up to five times in seconds, and the peak bytes."""
    _program_peaks.clear()
    times: list[float] = []
    while len(times) < 5 and sum(times) < _ENOUGH_SECONDS:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    if _program_peaks:
        return result, min(times), max(_program_peaks)
    tracemalloc.start()  # in a run of its own, because tracing slows Python down
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, min(times), peak


def product_seconds(rows: int, inner: int, columns: int) -> float:
    """Time of a bare float32 product of this shape, in blocks that stay in cache."""
    block, width = min(rows, 1024), min(columns, 1024)
    left, right = np.ones((block, inner), np.float32), np.ones((inner, width), np.float32)
    out = np.empty((block, width), np.float32)
    seconds = timed(lambda: [np.matmul(left, right, out=out) for _ in range(20)])[1] / 20
    return seconds * rows / block * columns / width
