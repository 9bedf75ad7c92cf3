"""MFCCs as Kaldi computes them with --dither=0 --use-energy=false, and their deltas."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.errors import InputError
from spkrsel.options import option

FRAMES_PER_SECOND = 100
_WINDOW_SECONDS = 0.025
_PREEMPHASIS = 0.97
_LIFTER = 22
_FLOOR = np.finfo(np.float32).eps
_BLOCK_FRAMES = 1000


@dataclass(frozen=True)
class MfccOptions:
    sample_frequency: int = option(8000, "audio is resampled to this rate", least=4000, most=48000)
    num_ceps: int = option(20, "cepstra, counting C0", least=3, most=80)
    num_mel_bins: int = option(23, "mel filters", least=3, most=80)
    low_freq: float = option(20.0, "lower edge of the filters, in Hz", least=0)
    high_freq: float = option(0.0, "upper edge in Hz; if not above 0, an offset from Nyquist")
    delta_order: int = option(1, "0, 1 for deltas, or 2 for double deltas too", least=0, most=2)

    def __post_init__(self) -> None:
        if self.num_ceps > self.num_mel_bins:
            raise InputError(f"--num-ceps {self.num_ceps} needs as many --num-mel-bins.")
        if not self.low_freq < self.top <= self.sample_frequency / 2:
            raise InputError("--low-freq and --high-freq must lie in order below half the rate.")
        if self.sample_frequency % FRAMES_PER_SECOND:
            raise InputError("--sample-frequency must be a multiple of 100, for 10 ms frames.")

    @property
    def top(self) -> float:
        return self.high_freq if self.high_freq > 0 else self.sample_frequency / 2 + self.high_freq


def frame_view(samples: FloatArray, rate: int) -> FloatArray:
    """Every whole 25 ms window, 10 ms apart, without copying. Returns (frames, window)."""
    window = int(rate * _WINDOW_SECONDS)
    if len(samples) < window:
        return np.zeros((0, window), samples.dtype)
    return np.lib.stride_tricks.sliding_window_view(samples, window)[:: rate // FRAMES_PER_SECOND]


def _mel(hertz: FloatArray) -> FloatArray:
    return 1127 * np.log1p(hertz / 700)


def _fft_size(window: int) -> int:
    return 1 << (window - 1).bit_length()


@cache
def _spectrum_matrices(window: int) -> tuple[FloatArray, FloatArray]:
    """From a frame's even and odd halves to the real and imaginary parts of its spectrum.

    The window is symmetric, so measured from its centre the cosines see only the even half and the
    sines only the odd. At this size, the two products are faster than windowing and an FFT.

    The frame's mean is a constant, and so even. After pre-emphasis it follows from the sum of the
    samples and one more input, for which the first matrix has a last row.
    """
    size, half = _fft_size(window), (window + 1) // 2
    offsets = np.arange(half) - (window - 1) / 2
    once = np.where(offsets == 0, 0.5, 1)[:, None]  # the fold doubles a centre sample
    angles = 2 * np.pi * offsets[:, None] * np.arange(size // 2) / size
    weights = once * np.hanning(window)[:half, None] ** 0.85
    cosines = weights * np.cos(angles)
    of_mean = 2 * cosines.sum(axis=0) / window
    even = np.vstack([cosines - once * of_mean, _PREEMPHASIS * of_mean])
    return even.astype(np.float32), (weights * np.sin(angles)).astype(np.float32)


@cache
def _cepstrum_matrices(options: MfccOptions) -> tuple[FloatArray, FloatArray]:
    """From the power spectrum to mel bands, and from log bands to liftered cepstra."""
    size = _fft_size(int(options.sample_frequency * _WINDOW_SECONDS))
    low, high = _mel(np.array([options.low_freq, options.top]))
    edges = np.linspace(low, high, options.num_mel_bins + 2)
    bins = _mel(np.arange(size // 2) * options.sample_frequency / size)
    filters = np.maximum(0, 1 - np.abs(bins[:, None] - edges[1:-1]) / (edges[1] - edges[0]))

    order, band = np.arange(options.num_ceps), np.arange(options.num_mel_bins)[:, None]
    dct = np.cos(np.pi * order * (band + 0.5) / len(band)) * np.sqrt((1 + (order > 0)) / len(band))
    dct *= 1 + _LIFTER / 2 * np.sin(np.pi * order / _LIFTER)
    return filters.astype(np.float32), dct.astype(np.float32)


def _power_spectra(samples: FloatArray, window: int, hop: int) -> FloatArray:
    """Of frames that use up the samples exactly. Returns (frames, bins)."""
    to_real, to_imaginary = _spectrum_matrices(window)
    count, half = (len(samples) - window) // hop + 1, len(to_imaginary)
    # The window is 0 at a frame's first sample, so pre-emphasis can run across the frames.
    emphasised = np.empty(len(samples), np.float32)
    emphasised[0] = 0
    np.multiply(samples[:-1], np.float32(-_PREEMPHASIS), out=emphasised[1:])
    before = emphasised[: count * hop : hop] / np.float32(-_PREEMPHASIS)
    emphasised += samples
    forwards, backwards = (
        np.ndarray((count, half), np.float32, own, strides=(4 * hop, 4))
        for own in (emphasised, emphasised[::-1].copy())
    )
    even = np.empty((count, half + 1), np.float32)
    np.add(forwards, backwards[::-1], out=even[:, :half])
    even[:, half] = samples[window - 1 :: hop] - before
    real, imaginary = even @ to_real, (forwards - backwards[::-1]) @ to_imaginary
    return np.add(np.square(real, out=real), np.square(imaginary, out=imaginary), out=real)


def log_mel(samples: FloatArray, options: MfccOptions) -> FloatArray:
    """Log energy in each mel band, of samples on the 16-bit scale. Returns (frames, bands)."""
    count, window = frame_view(samples, options.sample_frequency).shape
    hop, filters = options.sample_frequency // FRAMES_PER_SECOND, _cepstrum_matrices(options)[0]
    bands = np.empty((count, options.num_mel_bins), np.float32)
    for start in range(0, count, _BLOCK_FRAMES):
        end = min(start + _BLOCK_FRAMES, count)
        power = _power_spectra(samples[start * hop : (end - 1) * hop + window], window, hop)
        np.matmul(power, filters, out=bands[start:end])
    return np.log(bands.clip(_FLOOR, np.inf, out=bands), out=bands)


def cepstra(bands: FloatArray, options: MfccOptions) -> FloatArray:
    """From `log_mel` to MFCCs. Returns (frames, num_ceps)."""
    return bands @ _cepstrum_matrices(options)[1]


def mfcc(samples: FloatArray, options: MfccOptions) -> FloatArray:
    return cepstra(log_mel(samples, options), options)


def add_deltas(features: FloatArray, order: int) -> FloatArray:
    """Regression over two frames each way, with the edge frames repeated, as in Kaldi."""
    count, parts, track = len(features), [features], features
    if count and order:
        track = features.take(np.arange(-2 * order, count + 2 * order), axis=0, mode="clip")
    for done in range(1, order + 1):
        track = (track[3:-1] - track[1:-3] + 2 * (track[4:] - track[:-4])) * np.float32(0.1)
        parts.append(track[2 * (order - done) :][:count])
    return np.hstack(parts)
