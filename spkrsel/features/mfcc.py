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
_BLOCK_FRAMES = 512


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


@cache
def _transforms(options: MfccOptions) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Matrices for samples to spectrum, squared spectrum to mel bands, and log bands to cepstra.

    Mean removal, pre-emphasis, the window and the DFT are all linear, so they are one matrix.
    At this size one product is faster than the four passes with an FFT.
    """
    length = int(options.sample_frequency * _WINDOW_SECONDS)
    size = 1 << (length - 1).bit_length()
    centred = np.eye(length) - 1 / length
    emphasised = centred - _PREEMPHASIS * np.hstack([centred[:, :1], centred[:, :-1]])
    spectrum = np.fft.rfft(emphasised * np.hanning(length) ** 0.85, size)[:, :-1]

    low, high = _mel(np.array([options.low_freq, options.top]))
    edges = np.linspace(low, high, options.num_mel_bins + 2)
    bins = _mel(np.arange(size // 2) * options.sample_frequency / size)
    filters = np.maximum(0, 1 - np.abs(bins[:, None] - edges[1:-1]) / (edges[1] - edges[0]))

    order, band = np.arange(options.num_ceps), np.arange(options.num_mel_bins)[:, None]
    dct = np.cos(np.pi * order * (band + 0.5) / len(band)) * np.sqrt((1 + (order > 0)) / len(band))
    dct *= 1 + _LIFTER / 2 * np.sin(np.pi * order / _LIFTER)
    return (
        np.hstack([spectrum.real, spectrum.imag]).astype(np.float32),
        np.vstack([filters, filters]).astype(np.float32),
        dct.astype(np.float32),
    )


def log_mel(samples: FloatArray, options: MfccOptions) -> FloatArray:
    """Log energy in each mel band, of samples on the 16-bit scale. Returns (frames, bands)."""
    to_spectrum, to_bands, _ = _transforms(options)
    frames = frame_view(samples, options.sample_frequency)
    bands = np.empty((len(frames), options.num_mel_bins), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        spectrum = np.ascontiguousarray(frames[block], np.float32) @ to_spectrum
        np.matmul(np.square(spectrum, out=spectrum), to_bands, out=bands[block])
    return np.log(np.maximum(bands, _FLOOR, out=bands), out=bands)


def cepstra(bands: FloatArray, options: MfccOptions) -> FloatArray:
    """From `log_mel` to MFCCs. Returns (frames, num_ceps)."""
    return bands @ _transforms(options)[2]


def mfcc(samples: FloatArray, options: MfccOptions) -> FloatArray:
    return cepstra(log_mel(samples, options), options)


def add_deltas(features: FloatArray, order: int) -> FloatArray:
    """Regression over two frames each way, with the edge frames repeated, as in Kaldi."""
    count = len(features)
    parts = [features]
    track = (
        features[np.clip(np.arange(-2 * order, count + 2 * order), 0, count - 1)]
        if count
        else features
    )
    for done in range(1, order + 1):
        track = (track[3:-1] - track[1:-3] + 2 * (track[4:] - track[:-4])) * np.float32(0.1)
        parts.append(track[2 * (order - done) :][:count])
    return np.hstack(parts)
