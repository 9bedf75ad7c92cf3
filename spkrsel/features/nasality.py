"""The 11 nasality features of thesis section 3.1.1, on 8 kHz audio. Levels are in dB.

Frames are those of the MFCCs.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.features.mfcc import frame_view

RATE = 8000
NAMES = (
    "a1h1max800",
    "std01k",
    "ctm01k",
    "a1max800",
    "tef1",
    "c0",
    "frat",
    "a1-p0",
    "a1-p1",
    "f1-fp0",
    "fp1-f1",
)

_WINDOW, _FFT = 200, 512
_HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE).astype(np.float32)
_BLOCK_FRAMES = 256
# 3.5 ms of cepstrum resolves poles 300 Hz apart, and stops short of a 280 Hz pitch period.
_CEPSTRA = 28
_HARMONIC_DB, _HARMONIC_HZ = 10, 80
_NARROW_HZ, _WIDE_HZ = 100, 1000


def _band(low: float, high: float) -> slice:
    return slice(int(np.searchsorted(_HERTZ, low)), int(np.searchsorted(_HERTZ, high, "right")))


@cache
def _smoother() -> tuple[FloatArray, FloatArray]:
    """Matrices from a log spectrum to its low cepstrum, and back."""
    order = np.arange(_CEPSTRA)
    forward = np.fft.irfft(np.eye(len(_HERTZ)))[:, :_CEPSTRA]
    back = (
        np.cos(2 * np.pi * order[:, None] * np.arange(len(_HERTZ)) / _FFT)
        * (1 + (order > 0))[:, None]
    )
    return forward.astype(np.float32), back.astype(np.float32)


def _is_peak(levels: FloatArray) -> np.ndarray:
    peaks = np.zeros(levels.shape, bool)
    rising = levels[:, 1:] > levels[:, :-1]
    peaks[:, 1:-1] = rising[:, :-1] & ~rising[:, 1:]
    return peaks


def _at(levels: FloatArray, bins: IntArray) -> FloatArray:
    return levels[np.arange(len(levels)), bins]


def _first_harmonic(levels: FloatArray) -> FloatArray:
    """The lowest peak that is high and wide enough, measured from the dip on each side of it.

    Where there is none, the highest level stands in.
    """
    bins = np.arange(levels.shape[1], dtype=np.int16)
    is_dip = _is_peak(-levels)
    before = np.maximum.accumulate(np.where(is_dip, bins, 0), axis=1)
    after = np.minimum.accumulate(np.where(is_dip, bins, bins[-1])[:, ::-1], axis=1)[:, ::-1]
    rows, peaks = np.nonzero(_is_peak(levels))
    left, right = before[rows, peaks], after[rows, peaks]
    height = levels[rows, peaks] - (levels[rows, left] + levels[rows, right]) / 2
    counts = (height > _HARMONIC_DB) & (_HERTZ[right] - _HERTZ[left] > _HARMONIC_HZ)
    frames, first = np.unique(rows[counts], return_index=True)
    found = levels.max(axis=1)
    found[frames] = levels[frames, peaks[counts][first]]
    return found


def _centre_and_spread(levels: FloatArray) -> tuple[FloatArray, FloatArray]:
    hertz = _HERTZ[_band(0, 1000)]
    mass = np.maximum(levels[:, : len(hertz)], 0) + np.float32(1e-6)
    weighted = mass * np.interp(hertz, [0, 100, 900, 1000], [0, 1, 1, 0]).astype(np.float32)
    centre = weighted @ hertz / weighted.sum(axis=1)
    offsets = hertz - centre[:, None]
    mass *= np.abs(offsets) <= 500
    return centre, np.sqrt((mass * offsets**2).sum(axis=1) / mass.sum(axis=1))


def _poles(smooth: FloatArray) -> tuple[IntArray, IntArray, IntArray]:
    """Bins of the peak below F1, F1, and the peak above. The band's edge stands in for none."""
    bins, band = np.arange(smooth.shape[1]), _band(200, 1000)
    peaks = _is_peak(smooth)
    formant = band.start + (smooth[:, band] + np.float32(1000) * peaks[:, band]).argmax(axis=1)
    below = (
        (peaks[:, : band.stop] & (bins[: band.stop] < formant[:, None])) * bins[: band.stop]
    ).max(axis=1)
    peaks[:, -1] = True
    return below, formant, (peaks & (bins > formant[:, None])).argmax(axis=1)


@cache
def _pass_bands(width: float) -> FloatArray:
    """A Gaussian filter of this -3 dB width around each bin. Returns (centres, bins)."""
    return np.exp2(np.maximum(-2 * ((_HERTZ - _HERTZ[:, None]) / width) ** 2, -40)).astype(
        np.float32
    )


def _teager_correlation(contexts: FloatArray, formant: IntArray) -> FloatArray:
    """`contexts` are longer than a frame, so that the filters have settled where it lies."""
    from scipy import fft

    margin = (_FFT - _WINDOW) // 2
    taper = (
        np.sin(np.pi / 2 * np.interp(np.arange(_FFT), [0, 64, _FFT - 64, _FFT], [0, 1, 1, 0])) ** 2
    )
    spectrum = fft.rfft(contexts * (taper / 32768).astype(np.float32))
    profiles = []
    for width in (_NARROW_HZ, _WIDE_HZ):
        wave = fft.irfft(spectrum * _pass_bands(width)[formant])[
            :, margin - 1 : margin + _WINDOW + 1
        ]
        energy = wave[:, 1:-1] ** 2 - wave[:, :-2] * wave[:, 2:]
        energy -= energy.mean(axis=1, keepdims=True)
        profiles.append(energy / np.maximum(np.abs(energy).max(axis=1, keepdims=True), 1e-30))
    narrow, wide = profiles
    powers = np.vecdot(narrow, narrow) * np.vecdot(wide, wide)
    return np.vecdot(narrow, wide) / np.sqrt(np.maximum(powers, 1e-12))


def _decibels(power: FloatArray) -> FloatArray:
    return np.float32(10 / np.log(10)) * np.log(power)


def _features(frames: FloatArray, contexts: FloatArray, names: Sequence[str]) -> list[FloatArray]:
    from scipy import fft

    windowed = (frames - frames.mean(axis=1, keepdims=True)) * np.hamming(_WINDOW).astype(
        np.float32
    )
    spectrum = fft.rfft(windowed, _FFT)
    power = spectrum.real**2 + spectrum.imag**2 + np.float32(1e-2)
    levels = _decibels(power)
    low = levels[:, _band(0, 800)]
    a1 = low.max(axis=1)
    centre, spread = _centre_and_spread(levels)
    to_cepstrum, to_spectrum = _smoother()
    cepstrum = levels @ to_cepstrum
    smooth = cepstrum @ to_spectrum
    below, formant, above = _poles(smooth)
    low_band, high_band = (power[:, _band(*own)].sum(axis=1) for own in ((300, 700), (2500, 3400)))
    columns = {
        "a1h1max800": a1 - _first_harmonic(low),
        "std01k": spread,
        "ctm01k": centre,
        "a1max800": a1 - _decibels(power[:, _band(400, 800)].sum(axis=1)),
        "c0": cepstrum[:, 0],
        "frat": _decibels(low_band / high_band),
        "a1-p0": _at(smooth, formant) - _at(smooth, below),
        "a1-p1": _at(smooth, formant) - _at(smooth, above),
        "f1-fp0": _HERTZ[formant] - _HERTZ[below],
        "fp1-f1": _HERTZ[above] - _HERTZ[formant],
    }
    if "tef1" in names:  # it takes as long as all the others
        columns["tef1"] = _teager_correlation(contexts, formant)
    return [columns[name] for name in names]


def nasality(samples: FloatArray, names: Sequence[str] = NAMES) -> FloatArray:
    """These features, of 8 kHz samples on the 16-bit scale. Returns (frames, names)."""
    samples = samples.astype(np.float32, copy=False)
    frames = frame_view(samples, RATE)
    features = np.empty((len(frames), len(names)), np.float32)
    padded = np.pad(samples, ((_FFT - _WINDOW) // 2, _FFT))
    contexts = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[:: RATE // 100][: len(frames)]
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        features[block] = np.column_stack(_features(frames[block], contexts[block], names))
    return features
