"""Synthetic voices for the demo: pulses and noise through formant filters.

Speakers differ clearly only in the PLANTED phones, so a correct ranking puts those first.
"""

from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, seeded
from spkrsel.formats.ctm import SILENCE
from spkrsel.units.phones import phone_class

RATE = 8000
HOP = 80
PLANTED = ("M", "N", "S", "K", "IY")
# fmt: off
PHONES = (
    SILENCE, "AA", "AE", "AH", "AO", "AY", "B", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH",
    "IY", "K", "L", "M", "N", "NG", "OW", "P", "R", "S", "T", "TH", "UW", "V", "W", "Y", "Z",
)
# fmt: on
_VOICELESS = ("F", "HH", "K", "P", "S", "T", "TH", SILENCE)
_LEVEL_DB = {
    "vowel": 0,
    "approximant": -3,
    "nasal": -5,
    "fricative": -11,
    "stop": -10,
    "other": -44,
}
_FFT = 256
_HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE)
_RIPPLES = np.cos(np.pi * np.arange(2, 16)[:, None] * np.sqrt(_HERTZ / _HERTZ[-1]))

# Standard deviations in dB of each ripple in the spectrum.
_PLANTED_DB, _OTHER_DB, _SESSION_DB, _INSTANCE_DB = 1.1, 0.3, 0.35, 1.5


def _ripples(rng: np.random.Generator, count: int) -> FloatArray:
    """Smooth random spectra in dB. Returns (count, bins)."""
    return rng.standard_normal((count, len(_RIPPLES))) @ _RIPPLES


def _envelope(phone: str) -> FloatArray:
    rng = seeded("phone", phone)
    first = 260 if phone_class(phone) == "nasal" else rng.uniform(330, 800)
    formants = np.array([first, rng.uniform(950, 2200), rng.uniform(2400, 3500)])[:, None]
    peaks = (1 / (1 + ((_HERTZ - formants) / 120) ** 2)).sum(axis=0) * (phone != SILENCE)
    tilt = 0 if phone in _VOICELESS else -4 * _HERTZ / 1000
    return 20 * np.log10(0.12 + peaks) + tilt + _LEVEL_DB[phone_class(phone)]


@dataclass(frozen=True)
class Voice:
    """One speaker in one recording session. `spectra` is (phones, bins), in dB."""

    spectra: FloatArray
    pitch: float

    @classmethod
    def of(cls, speaker: str, gender: str, session: str) -> "Voice":
        own, today = seeded("speaker", speaker), seeded("session", session)
        strength = np.array([_PLANTED_DB if phone in PLANTED else _OTHER_DB for phone in PHONES])
        spectra = np.array([_envelope(phone) for phone in PHONES])
        spectra += strength[:, None] * _ripples(own, len(PHONES))
        spectra += _SESSION_DB * _ripples(today, len(PHONES))
        channel = _ripples(today, 1) + today.normal(0, 3)
        pitch = (190 if gender == "f" else 115) * np.exp(
            own.normal(0, 0.02) + today.normal(0, 0.03)
        )
        return cls(spectra + channel, pitch)

    def say(self, phones: IntArray, frames: IntArray, rng: np.random.Generator) -> FloatArray:
        """Samples on the 16-bit scale, for these indices of PHONES held this many frames."""
        from scipy import fft

        instances = self.spectra[phones] + _INSTANCE_DB * _ripples(rng, len(phones))
        track = np.repeat(instances.astype(np.float32), frames, axis=0)
        track[1:-1] = (track[:-2] + 4 * track[1:-1] + track[2:]) / 6
        is_voiced = np.array([phone not in _VOICELESS for phone in PHONES])[phones]
        voicing = np.pad(np.repeat(is_voiced, frames * HOP), HOP, "edge")
        pitch = np.pad(
            np.repeat(self.pitch * np.exp(rng.normal(0, 0.07, len(phones))), frames * HOP),
            HOP,
            "edge",
        )
        pulses = np.diff(np.floor(np.cumsum(pitch / RATE)), prepend=0) * np.sqrt(RATE / self.pitch)
        noise = rng.standard_normal(len(pulses), np.float32)
        source = np.where(voicing, pulses + 0.25 * noise, noise).astype(np.float32)

        windows = np.lib.stride_tricks.sliding_window_view(source, 2 * HOP)[HOP::HOP][
            : len(track) - 1
        ]
        padded = np.zeros((len(windows), 3 * HOP + 16), np.float32)
        padded[:, 40 : 40 + 2 * HOP] = windows * np.hanning(2 * HOP + 1)[:-1]
        pieces = fft.irfft(fft.rfft(padded) * np.exp(track[:-1] * np.float32(np.log(10) / 20)))
        samples = np.zeros((len(track) + 2, HOP), np.float32)
        for shift in range(3):
            samples[shift : shift + len(pieces)] += pieces[:, shift * HOP : (shift + 1) * HOP]
        return 1500 * samples.ravel()[40 : 40 + len(track) * HOP]
