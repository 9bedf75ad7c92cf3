"""The two keyword sets."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

from spkrsel.formats.text import read_json, write_json

# Endings of the names of systems: on the small set, and with nothing added to the thesis's method.
SMALL, PLAIN = "_small", "_plain"


@dataclass(frozen=True)
class Keywords:
    """`small` is part of `large`. `phones` has each one's length in phones, where that is known."""

    large: list[str]
    small: list[str]
    phones: dict[str, int]
    origin: str

    def trained(self, names: Collection[str]) -> dict[str, list[str]]:
        """The two sets, by the ending that they give a system's name, with only these keywords.

        A small set with none of them gets the first of the large set instead.
        """
        large = [name for name in self.large if name in names]
        return {"": large, SMALL: [name for name in self.small if name in names] or large[:1]}

    def save(self, folder: Path) -> None:
        write_json(folder / "keywords.json", asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Keywords":
        return cls(**read_json(folder / "keywords.json"))
