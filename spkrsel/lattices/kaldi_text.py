"""Kaldi's text lattices, compact or not, as `lattice-copy ark:- ark,t:-` writes them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spkrsel.errors import InputError
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.columns import Labels
from spkrsel.lattices.lattice import EPSILON, Lattice, tidy

_END = -1
_NO_LABEL = ("0", "<eps>")


class _Arc(NamedTuple):
    source: int
    target: int
    label: str
    graph: float
    acoustic: float
    frames: int


def _parse(line: str) -> _Arc:
    """A final state becomes an arc to _END."""
    fields = line.split()
    graph, acoustic, *ids = (fields.pop() if "," in fields[-1] else "0,0").split(",")
    costs = float(graph), float(acoustic)
    frames = len(ids[0].split("_")) if ids and ids[0] else 0
    if len(fields) not in (1, 3, 4) or len(ids) > 1 or not all(map(math.isfinite, costs)):
        raise ValueError(line)
    if len(fields) == 1:
        return _Arc(int(fields[0]), _END, "0", *costs, frames)
    if len(fields) == 4:
        frames = int(fields[2] not in _NO_LABEL)
    return _Arc(int(fields[0]), int(fields[1]), fields[-1], *costs, frames)


def _whole_phones(arcs: list[_Arc]) -> list[_Arc]:
    """Unless a lattice is compact, a phone is one labelled frame and a chain of unlabelled ones."""
    entering, leaving = Counter(a.target for a in arcs), Counter(a.source for a in arcs)
    chains = {
        arc.source: arc
        for arc in arcs[1:]
        if arc.label in _NO_LABEL and entering[arc.source] == leaving[arc.source] == 1
    }
    merged = []
    for arc in arcs:
        if arc.source not in chains:
            while rest := chains.get(arc.target):
                costs = arc.graph + rest.graph, arc.acoustic + rest.acoustic
                arc = _Arc(arc.source, rest.target, arc.label, *costs, arc.frames + rest.frames)
            merged.append(arc)
    return merged


def _times(arcs: list[_Arc]) -> dict[int, int]:
    """Frames from the start to each state that can be reached."""
    leaving = defaultdict(list)
    for arc in arcs:
        leaving[arc.source].append(arc)
    times, waiting = {arcs[0].source: 0}, [arcs[0].source]
    while waiting:
        for arc in leaving[waiting.pop()]:
            if arc.target not in times:
                times[arc.target] = times[arc.source] + arc.frames
                waiting.append(arc.target)
    return times


@dataclass
class KaldiText:
    """One lattice of an archive, which is not parsed until `lattice` is called."""

    path: Path
    line: int
    keys: list[str]
    frame_shift: float
    body: list[tuple[int, str]] = field(default_factory=list)

    def _arcs(self) -> Iterator[_Arc]:
        for number, line in self.body:
            try:
                yield _parse(line)
            except ValueError:
                raise InputError(
                    f"{self.path}:{number}: expected 'from to phone graph,acoustic,ids' or a final "
                    f"state in the lattice {self.keys[0]}, but found '{line[:80]}'. Is it cut off?"
                ) from None

    def lattice(self) -> Lattice:
        name = f"{self.path}:{self.line}: the lattice {self.keys[0]}"
        arcs = list(self._arcs())
        if all(arc.target == _END for arc in arcs):
            raise InputError(f"{name} is empty.")
        if dead := {arc.target for arc in arcs} - {arc.source for arc in arcs} - {_END}:
            raise InputError(f"{name} stops at state {min(dead)}, which is not final: cut off?")
        arcs = _whole_phones(arcs)
        times = _times(arcs)
        row = {state: number for number, state in enumerate(dict.fromkeys([*times, _END]))}
        arcs = [arc for arc in arcs if arc.source in times]
        times[_END] = max(times[arc.source] + arc.frames for arc in arcs)
        sources, targets, words, graph, acoustic, _ = zip(*arcs, strict=True)
        labels = Labels.of(words)
        raw = Lattice(
            labels.names,
            np.round([times[state] * self.frame_shift * FRAMES_PER_SECOND for state in row]),
            np.array([row[state] for state in sources]),
            np.array([row[state] for state in targets]),
            np.where(labels.positions(_NO_LABEL) >= 0, EPSILON, labels.codes),
            -np.array(acoustic),
            -np.array(graph),
        )
        lattice = tidy(raw, 0, row[_END], name)
        if not times[_END]:
            raise InputError(f"{name} has no transition ids, and so no times.")
        return lattice


def split_archive(
    path: Path, lines: Iterable[tuple[int, str]], frame_shift: float
) -> Iterator[KaldiText]:
    """A key that is a number differs from a final state only by the empty line before it."""
    text, previous = None, -1
    for number, line in lines:
        is_number = line.split(maxsplit=1)[0].isdecimal()
        if text and is_number and not (number > previous + 1 and line.isdecimal()):
            text.body.append((number, line))
        elif not line.startswith("#"):
            if text:
                yield text
            text = KaldiText(path, number, [line], frame_shift)
        previous = number
    if text:
        yield text
