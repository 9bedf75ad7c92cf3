"""Open-loop phone lattices from PocketSphinx, whose dictionary here spells each phone as itself."""

import re
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.aligner.sphinx import quiet_cuts, search
from spkrsel.arrays import FloatArray
from spkrsel.data.clips import Clip, read_clips
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.ctm import SILENCE
from spkrsel.formats.text import write_lines
from spkrsel.lattices.lattice import Lattice, join, tidy
from spkrsel.options import option
from spkrsel.store.lattices import Packed, pack

_PHONE_NAMES = """AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T
    TH UH UW V W Y Z ZH"""
PHONES = sorted([*_PHONE_NAMES.split(), SILENCE])
_RATE = 16000
_HOP = _RATE // FRAMES_PER_SECOND


@dataclass(frozen=True)
class DecoderOptions:
    beam: float = option(1e-20, "beam on states; smaller is wider", least=1e-80, most=1e-5)
    lattice_beam: float = option(1e-14, "beam on the ends of phones", least=1e-40, most=1e-2)
    language_weight: float = option(3.0, "weight of the phone trigram in the search", least=0.1)
    frame_step: int = option(2, "search all Gaussians once in this many frames", least=1, most=4)


def phone_decoder(options: DecoderOptions) -> Any:
    import pocketsphinx

    with tempfile.NamedTemporaryFile() as dictionary:
        write_lines(Path(dictionary.name), (f"{p} {p}" for p in PHONES if p != SILENCE))
        return pocketsphinx.Decoder(
            lm=pocketsphinx.get_model_path("en-us/en-us-phone.lm.bin"),
            dict=dictionary.name,
            lw=options.language_weight,
            ds=options.frame_step,
            fwdflat=False,
            bestpath=False,
            loglevel="FATAL",
            **dict.fromkeys(("beam", "pbeam", "lpbeam"), options.beam),
            **dict.fromkeys(("wbeam", "lponlybeam"), options.lattice_beam),
        )


def _from_own_slf(text: str, name: str) -> Lattice:
    """The decoder's layout is fixed, so this can be many times faster than `read_slf`."""
    start, end = (int(node) for node in re.findall(r"^(?:start|end)=(\d+)", text[:500], re.M))
    head, links = text.split("\nJ=", 1)
    nodes = re.findall(r"\tt=(\S+)\tW=(\S+)", head)
    times = np.array([round(float(time) * FRAMES_PER_SECOND) for time, _ in nodes])
    position = {phone: number for number, phone in enumerate(PHONES)}
    labels = np.array([position.get(word, position[SILENCE]) for _, word in nodes])
    rows = links.translate(dict.fromkeys(b"JSEap=")).splitlines()
    sources, targets, acoustic = np.loadtxt(rows, usecols=(1, 2, 3), ndmin=2).T
    sources, targets = sources.astype(np.int32), targets.astype(np.int32)
    raw = Lattice(PHONES, times, sources, targets, labels[sources], acoustic, 0 * acoustic)
    return tidy(raw, start, end, name)


def _decode(decoder: Any, samples: FloatArray, scratch: Path, name: str) -> Lattice:
    if samples.round().any():
        search(decoder, samples)
        if (found := decoder.get_lattice()) is not None:
            found.write_htk(str(scratch / "lattice.slf"))
            text = (scratch / "lattice.slf").read_text("utf-8")
            if "\nJ=" in text:
                return _from_own_slf(text, name)
    return Lattice.of_path([SILENCE], [0, max(1, len(samples) // _HOP)])


def decode_clips(options: DecoderOptions, clips: list[Clip]) -> list[Packed]:
    """A clip in which no phone is found gets one arc of silence."""
    packed = []
    with tempfile.TemporaryDirectory() as folder:
        decoder = phone_decoder(options)
        for clip, samples in zip(clips, read_clips(clips, _RATE), strict=True):
            cuts = quiet_cuts(samples, _HOP)  # building a lattice takes more than linear time
            name = f"The lattice of {clip.utterance}"
            pieces = [
                _decode(decoder, samples[first * _HOP : last * _HOP], Path(folder), name)
                for first, last in pairwise([*cuts, len(samples)])
            ]
            packed.append(pack(clip.utterance, join(pieces, cuts)))
    return packed
