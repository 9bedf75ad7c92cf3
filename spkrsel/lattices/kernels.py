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


@njit(cache=True, fastmath=True)
def _neighbours(
    tails: IntArray, heads: IntArray, labels: IntArray, posteriors: FloatArray, width: int
) -> FloatArray:
    """Row n: the posterior of node n, then that of reaching it with each phone as the last."""
    table = np.zeros((max(tails.max(), heads.max()) + 1, width), np.float32)
    for arc in range(len(tails)):
        tail, head = tails[arc], heads[arc]
        table[head, 0] += posteriors[arc]
        if labels[arc] >= 0:
            table[head, labels[arc] + 1] += posteriors[arc]
        elif table[tail, 0] > 0:
            for phone in range(1, width):
                table[head, phone] += posteriors[arc] * table[tail, phone] / table[tail, 0]
    return table


@njit(cache=True, fastmath=True)
def add_ngrams(
    table: FloatArray,
    sources: IntArray,
    targets: IntArray,
    labels: IntArray,
    posteriors: FloatArray,
) -> None:
    """Add the expected counts along these arcs to `table`: (phone, 1 + previous, 1 + next).

    Given an arc, what precedes it and what follows are independent, so no path is enumerated.
    """
    width = table.shape[1]
    sources, targets = sources - sources[0], targets - sources[0]
    before = _neighbours(sources, targets, labels, posteriors, width)
    after = _neighbours(targets[::-1], sources[::-1], labels[::-1], posteriors[::-1], width)
    ahead = np.zeros(width)
    for arc in range(len(sources)):
        source, target, label = sources[arc], targets[arc], labels[arc]
        if label < 0:
            continue
        ahead[0] += posteriors[arc]
        if after[target, 0] > 0:
            share = posteriors[arc] / after[target, 0]
            for phone in range(1, width):
                ahead[phone] += share * after[target, phone]
        if arc + 1 < len(sources) and sources[arc + 1] == source and labels[arc + 1] == label:
            continue  # arcs with one source and phone share the work below
        for phone in range(width):
            table[label, 0, phone] += ahead[phone]
        for previous in range(1, width):
            if before[source, previous] > 0:
                share = before[source, previous] / before[source, 0]
                for phone in range(1, width):
                    table[label, previous, phone] += share * ahead[phone]
        ahead[:] = 0


@njit(cache=True)
def best_arcs(
    sources: IntArray, targets: IntArray, weights: FloatArray, backward: FloatArray
) -> IntArray:
    """The arcs of the best path, given the best weight from each node. The first of equals wins."""
    choice = np.zeros(len(backward), np.int64)
    best = np.full(len(backward), -np.inf)
    for arc in range(len(sources)):
        source, weight = sources[arc], weights[arc] + backward[targets[arc]]
        if weight > best[source]:
            choice[source] = arc
            best[source] = weight
    path = [choice[0]]
    while targets[path[-1]] != len(backward) - 1:
        path.append(choice[targets[path[-1]]])
    return np.array(path)
