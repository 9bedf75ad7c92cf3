"""HTK's Standard Lattice Format, and the dialect of it that PocketSphinx writes."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from spkrsel.errors import InputError
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import SILENCE
from spkrsel.lattices.lattice import EPSILON, Lattice, tidy

_FIELD = re.compile(r"""([^\s=]+)=("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'(?=\s|$)|\S*)""")
_SHORT = {"NODES": "N", "LINKS": "L", "UTTERANCE": "U", "START": "S", "END": "E", "WORD": "W"} | {
    "time": "t",
    "acoustic": "a",
    "language": "l",
}
_BODY = re.compile(r"(^|\s)[IJ]=")


class _Fields(dict[str, str]):
    def __init__(self, line: str, place: str) -> None:
        pairs = _FIELD.findall(line)
        if _FIELD.sub("", line).partition("#")[0].strip():
            raise InputError(f"{place}: expected name=value fields, but found '{line[:80]}'.")
        super().__init__((_SHORT.get(name, name), _unquoted(value)) for name, value in pairs)
        self.place = place

    def number(self, name: str, default: float | None = None) -> float:
        if name not in self:
            if default is None:
                raise InputError(f"{self.place}: the field {name}= is missing. Is it cut off?")
            return default
        try:
            value = float(self[name])
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.place}: {name}={self[name]} is not a number such as 1.25.")
        return value


def _unquoted(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if is_quoted else value


@dataclass
class SlfText:
    """One lattice of a file. Only its header is parsed until `lattice` is called."""

    path: Path
    header: _Fields
    is_sphinx: bool = False
    body: list[tuple[int, str]] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        """The utterance ids that it might go by."""
        given = [self.header["U"], Path(self.header["U"]).stem] if "U" in self.header else []
        return [*given, Path(self.path.name.removesuffix(".gz")).stem]

    def _log(self, link: _Fields, name: str) -> float:
        base = self.header.number("base", math.e)
        if base > 0:
            return link.number(name, 0) * math.log(base)
        return math.log(max(link.number(name, 1), 1e-300))

    def _ends(self, nodes: dict[float, int], arcs: list[list[int]], name: str) -> list[int]:
        ends = []
        for which, others in zip(("start", "end"), reversed(arcs), strict=True):
            free = set(nodes.values()) - set(others)
            if which in self.header:
                free = {nodes[n] for n in [self.header.number(which)] if n in nodes}
            elif not free:
                raise InputError(f"{name} has a cycle, so it is not a lattice.")
            if len(free) != 1:
                raise InputError(f"{name} must have one {which} node, but has {len(free)}.")
            ends.append(free.pop())
        return ends

    def lattice(self) -> Lattice:
        name = f"{self.header.place}: the lattice {self.keys[0]}"
        rows = [_Fields(line, f"{self.path}:{number}") for number, line in self.body]
        nodes, links = ([row for row in rows if key in row] for key in "IJ")
        for key, kind, found in (("N", "nodes", len(nodes)), ("L", "links", len(links))):
            if (stated := self.header.number(key, found)) != found:
                raise InputError(f"{name} has {found} {kind}, not {stated:.0f}. Is it cut off?")
        if not links:
            raise InputError(f"{name} is empty.")
        row_of = {node.number("I"): row for row, node in enumerate(nodes)}
        for link in links:
            if link.number("S") not in row_of or link.number("E") not in row_of:
                raise InputError(f"{link.place}: the link joins a node that is not defined.")
        sources, targets = ([row_of[link.number(key)] for link in links] for key in "SE")
        # A word on a node ends there for HTK, but starts there for PocketSphinx.
        owners = sources if self.is_sphinx else targets
        words = [
            link.get("W", nodes[owner].get("W", "!NULL"))
            for link, owner in zip(links, owners, strict=True)
        ]
        labels = Labels.of([SILENCE if self.is_sphinx and w == "!NULL" else w for w in words])
        is_null = labels.positions(["!NULL"]) == 0
        acoustic, language = (np.array([self._log(link, key) for link in links]) for key in "al")
        acoustic = acoustic * self.header.number("acscale", 1)
        acoustic[~is_null] += self._log(self.header, "wdpenalty")
        seconds = np.array([node.number("t") for node in nodes]) * self.header.number("tscale", 1)
        raw = Lattice(
            labels.names,
            np.round(seconds * FRAMES_PER_SECOND),
            np.array(sources),
            np.array(targets),
            np.where(is_null, EPSILON, labels.codes),
            acoustic,
            # The caller's acoustic scale takes the place of 1 / lmscale.
            language * bool(self.header.number("lmscale", 1)),
        )
        start, end = self._ends(row_of, [sources, targets], name)
        return tidy(raw, start, end, name)


def split_slf(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[SlfText]:
    """A header that follows nodes or links starts another lattice."""
    text, is_sphinx = None, False
    for number, line in lines:
        if line.startswith("#"):
            is_sphinx |= "generated by pocketsphinx" in line.lower()
            continue
        is_body, place = _BODY.search(line), f"{path}:{number}"
        if text and text.body and not is_body:
            yield text
            text = None
        text = text or SlfText(path, _Fields("", place), is_sphinx)
        if is_body:
            text.body.append((number, line))
        else:
            text.header.update(_Fields(line, place))
    if text:
        yield text
