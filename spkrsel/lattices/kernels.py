"""Passes over a lattice's arcs, compiled. Import this module only where it is used."""

import numpy as np
from numba import njit

from spkrsel.arrays import BoolArray, FloatArray, IntArray


@njit(cache=True)
def order_nodes(
    nodes: int, sources: IntArray, targets: IntArray, start: int, end: int
) -> tuple[IntArray, BoolArray]:
    """A topological order, which is short of nodes if there is a cycle, and whether each node
    lies on a path from `start` to `end`. Arcs are in order of source."""
    first = np.zeros(nodes + 1, np.int64)
    waiting = np.zeros(nodes, np.int64)
    for arc in range(len(sources)):
        first[sources[arc] + 1] += 1
        waiting[targets[arc]] += 1
    order = np.zeros(nodes, np.int64)
    found = 0
    for node in range(nodes):
        first[node + 1] += first[node]
        if not waiting[node]:
            order[found] = node
            found += 1
    reached, useful = np.zeros(nodes, np.bool_), np.zeros(nodes, np.bool_)
    reached[start] = True
    done = 0
    while done < found:
        node = order[done]
        done += 1
        for target in targets[first[node] : first[node + 1]]:
            reached[target] |= reached[node]
            waiting[target] -= 1
            if not waiting[target]:
                order[found] = target
                found += 1
    useful[end] = reached[end]
    for node in order[:found][::-1]:
        for target in targets[first[node] : first[node + 1]]:
            useful[node] |= useful[target] and reached[node]
    return order[:found], useful


@njit(cache=True)
def sweep(
    nodes: int, tails: IntArray, heads: IntArray, weights: FloatArray, best_only: bool
) -> FloatArray:
    """The log weight of all paths, or of the best, from the first arc's tail to each node.

    No arc may leave a node before the last one has entered it.
    """
    # A node's weight is exp(top) * total, which costs one exp an arc and one log a node.
    top, total = np.full(nodes, -np.inf), np.ones(nodes)
    top[tails[0]] = 0
    for arc in range(len(tails)):
        tail, head = tails[arc], heads[arc]
        if total[tail] != 1:
            top[tail] += np.log(total[tail])
            total[tail] = 1
        weight = top[tail] + weights[arc]
        if best_only or top[head] == -np.inf:
            top[head] = max(top[head], weight)
        elif weight > top[head]:
            total[head] = total[head] * np.exp(top[head] - weight) + 1
            top[head] = weight
        else:
            total[head] += np.exp(weight - top[head])
    top[heads[-1]] += np.log(total[heads[-1]])
    return top
