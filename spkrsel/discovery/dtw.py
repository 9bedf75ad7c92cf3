"""Dynamic time warping with a limit on the slope. These are numba kernels: import this lazily."""

import numpy as np
from numba import njit

from spkrsel.arrays import FloatArray, IntArray


@njit(cache=True)
def _best_cuts(costs: FloatArray) -> IntArray:
    """Give each column a run of rows, in order, at the least total cost. Returns their bounds.

    `costs` has at least as many rows as columns. A run is at most one row longer than an even
    share, or else the one frame nearest to the average would fill most of the reference.
    """
    rows, columns = costs.shape
    longest = (rows + columns - 1) // columns + 1
    totals = np.full((columns + 1, rows + 1), np.inf)
    runs = np.ones((columns + 1, rows + 1), np.int64)
    totals[0, 0] = 0
    for column in range(1, columns + 1):
        for end in range(column, min(column * longest, rows - columns + column) + 1):
            own = 0.0
            for run in range(1, min(longest, end) + 1):
                own += costs[end - run, column - 1]
                if totals[column - 1, end - run] + own < totals[column, end]:
                    totals[column, end] = totals[column - 1, end - run] + own
                    runs[column, end] = run
    cuts = np.full(columns + 1, rows)
    for column in range(columns, 0, -1):
        cuts[column - 1] = cuts[column] - runs[column, cuts[column]]
    return cuts


@njit(cache=True)
def paths(costs: FloatArray, bounds: IntArray) -> tuple[IntArray, IntArray]:
    """The frames that each instance gives to each position: the first, and one past the last.

    `costs` is (frames, positions), and `bounds` cuts its rows into instances. Frames count from
    their instance's start. Both results are (instances, positions).
    """
    positions = costs.shape[1]
    starts = np.empty((len(bounds) - 1, positions), np.int32)
    ends = np.empty_like(starts)
    for instance in range(len(starts)):
        own = costs[bounds[instance] : bounds[instance + 1]]
        is_long = len(own) >= positions
        cuts = _best_cuts(own if is_long else own.T.copy())
        for part in range(len(cuts) - 1):
            if is_long:
                starts[instance, part], ends[instance, part] = cuts[part], cuts[part + 1]
                continue
            for position in range(cuts[part], cuts[part + 1]):
                starts[instance, position], ends[instance, position] = part, part + 1
    return starts, ends
