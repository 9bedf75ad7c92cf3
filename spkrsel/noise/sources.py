"""The noise of each place: recordings that a table names, or else generated noise."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spkrsel.arrays import FloatArray, seeded, spread
from spkrsel.errors import InputError, some
from spkrsel.formats.audio import Source, read_audio
from spkrsel.formats.paths import walk
from spkrsel.formats.spreadsheet import keyword, read_spreadsheet
from spkrsel.noise.conditions import PLACES
from spkrsel.noise.telephone import RATE, as_loop, band_limit

MAX_FILES, MAX_SECONDS = 30, 1200
_GENERATED_SECONDS = 60
_AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".sph", ".aif", ".aiff", ".au")


class _Character(NamedTuple):
    decibels_per_octave: float
    swells_per_second: float
    swell_decibels: float
    clicks_per_second: float


_CHARACTERS = {
    "office": _Character(-4, 0.3, 1, 2),  # ventilation and keyboards
    "public": _Character(-5, 4, 3, 0.5),  # voices and crockery
    "vehicle": _Character(-8, 0.5, 1, 0),  # rumble
    "roadside": _Character(-3, 0.3, 5, 0),  # passing traffic
}


@dataclass(frozen=True)
class Noise:
    """Two loops that share no sample. `name` is the file's, or empty for generated noise."""

    name: str
    enrolment: FloatArray
    test: FloatArray

    @classmethod
    def of(cls, name: str, samples: FloatArray) -> "Noise":
        first, second = (as_loop(band_limit(half)) for half in np.array_split(samples, 2))
        return cls(name, first, second)


def generate(place: str) -> FloatArray:
    """Coloured noise whose level drifts, with clicks."""
    character, rng, count = _CHARACTERS[place], seeded("noise", place), _GENERATED_SECONDS * RATE
    octaves = np.log2(np.maximum(np.fft.rfftfreq(count, 1 / RATE), 200) / 1000)
    gains = 10 ** (character.decibels_per_octave * octaves / 20)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * gains, count)
    knots = rng.standard_normal(int(_GENERATED_SECONDS * character.swells_per_second) + 2)
    swell = np.interp(np.linspace(0, len(knots) - 1, count), np.arange(len(knots)), knots)
    noise *= 10 ** (character.swell_decibels * swell / 20)
    decay = 4 * np.exp(-np.arange(RATE // 40) / (RATE / 200))
    clicks = int(_GENERATED_SECONDS * character.clicks_per_second)
    for start in rng.integers(count - len(decay), size=clicks):
        noise[start : start + len(decay)] += decay * rng.standard_normal(len(decay))
    return (1000 * noise).astype(np.float32)


def _recorded(path: Path, folder: Path, seconds: float) -> Noise:
    samples = read_audio(Source(str(path), channel=0), RATE)[: round(seconds * RATE)]
    if len(samples) < RATE // 10:
        raise InputError(f"{path} is too short to loop as noise: it needs 0.1 s.")
    noise = Noise.of(str(path.relative_to(folder)), samples)
    if min(noise.enrolment.std(), noise.test.std()) < 0.01:
        raise InputError(f"{path} is silent for half its length, so it cannot serve as noise.")
    return noise


def find_files(folder: Path, table: Path) -> dict[str, list[Path]]:
    """The audio files of each place. A pattern matches a file's name, or its path in `folder`."""
    files = [path for path in walk(folder) if path.suffix.lower() in _AUDIO_SUFFIXES]
    found: dict[str, set[Path]] = {place: set() for place in PLACES}
    for record in read_spreadsheet(table, ("place", "file"), {"environment": "place"}):
        pattern = record[1]["file"].lower().replace("\\", "/")
        found[keyword(record, "place", PLACES)] |= {
            path
            for path in files
            for name in (path.name, path.stem, str(path.relative_to(folder)))
            if name.lower() == pattern or fnmatchcase(name.lower(), pattern)
        }
    if not any(found.values()):
        has = some(path.name for path in files) or "no audio files"
        raise InputError(
            f"{table} names no file of {folder}, which holds {has}. Say which place each file "
            f"stands for, in a {table.name} of your own in --conf-dir."
        )
    return {place: sorted(paths) for place, paths in found.items()}


def load_noises(folder: Path | None, table: Path | None) -> dict[str, list[Noise]]:
    """At least one noise for every place."""
    noises = {}
    if folder and not table:
        raise InputError("--noise-dir needs --noise-table, which gives the place of each file.")
    if folder and table:
        for place, paths in find_files(folder, table).items():
            chosen = [paths[number] for number in spread(len(paths), MAX_FILES)]
            noises[place] = [_recorded(path, folder, MAX_SECONDS / len(chosen)) for path in chosen]
    return {place: noises.get(place) or [Noise.of("", generate(place))] for place in PLACES}
