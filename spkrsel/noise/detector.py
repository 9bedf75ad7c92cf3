"""Speech detection that measures each band against the side's own noise in that band."""

from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.features.vad import AUDIBLE, close_gaps
from spkrsel.options import option

_NOISE_PERCENTILE, _NOISE_FRAMES = 15, 9
_EVIDENCE_FRAMES = 3
# Keeps the threshold above the evidence that steady noise alone gives.
_LEAST_RANGE = 1.5


@dataclass(frozen=True)
class DetectorOptions:
    detector_threshold: float = option(
        0.3, "where speech starts, from the side's noise (0) to its peaks (1)", least=0, most=1
    )
    detector_gap: int = option(20, "pauses up to this many frames count as speech", least=0)
    detector_margin: int = option(3, "frames added at each end of speech", least=0)


def smooth(track: FloatArray, frames: int) -> FloatArray:
    """The moving average along the first axis."""
    from scipy.ndimage import uniform_filter1d

    return uniform_filter1d(track, frames, axis=0) if frames > 1 and len(track) else track


def band_snrs(bands: FloatArray) -> FloatArray:
    """Each band's power over its mean in the side's quietest stretches. Both (frames, bands).

    `bands` are log energies. Digital silence is no sample of the noise, and is left out.
    """
    powers = np.exp(bands)
    heard = powers[bands.mean(axis=1) > AUDIBLE]
    if not len(heard):
        return np.ones_like(bands)
    level = np.log(np.maximum(smooth(heard, _NOISE_FRAMES), 1e-7)).mean(axis=1)
    return powers / heard[level <= np.percentile(level, _NOISE_PERCENTILE)].mean(axis=0)


def detect_in_noise(snrs: list[FloatArray], options: DetectorOptions) -> list[BoolArray]:
    """A mask for the `band_snrs` of each utterance of one side.

    The evidence is the log-likelihood ratio of speech plus noise to noise alone, with Gaussian
    spectra and the speech's power at its maximum-likelihood value, averaged over the bands.
    """
    from scipy.ndimage import maximum_filter1d

    def evidence(snr: FloatArray) -> FloatArray:
        ratio = np.maximum(smooth(snr, _EVIDENCE_FRAMES), 1)
        return smooth(np.log1p((ratio - 1 - np.log(ratio)).mean(axis=1)), _EVIDENCE_FRAMES)

    tracks = [evidence(snr) for snr in snrs]
    whole = np.concatenate(tracks)
    quiet, loud = np.percentile(whole, [5, 95]) if len(whole) else (0, 0)
    threshold = quiet + options.detector_threshold * max(loud - quiet, _LEAST_RANGE)
    width = 2 * options.detector_margin + 1
    return [
        maximum_filter1d(close_gaps(track > threshold, options.detector_gap), width)
        for track in tracks
    ]
