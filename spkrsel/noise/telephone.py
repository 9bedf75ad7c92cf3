"""A call from a noisy place, on arrays. Samples are at 8 kHz, on the 16-bit scale."""

import io

import numpy as np

from spkrsel.arrays import FloatArray

RATE = 8000
BAND = (300, 3400)
_CODECS = {"landline": "ULAW", "cell": "GSM610"}
# Speech is sent at 26 dB below full scale, the usual level for testing codecs.
SPEECH_LEVEL = 32768 * 10 ** (-26 / 20)
_BLOCK = RATE // 10
_ACTIVE_RATIO = 10 ** (-25 / 10)
_FADE = RATE // 20


def band_limit(samples: FloatArray) -> FloatArray:
    from scipy import signal

    if not len(samples):
        return samples
    sections = signal.butter(4, BAND, "bandpass", fs=RATE, output="sos")
    # The offset keeps the filter's decay in digital silence from reaching slow denormal numbers.
    return signal.sosfilt(sections, samples.astype(np.float64) + 1e-6).astype(np.float32)


def active_level(samples: FloatArray) -> float:
    """RMS over the 100 ms blocks within 25 dB of the loud ones, so that pauses do not count."""
    blocks = np.pad(samples, (0, _BLOCK - len(samples) % _BLOCK)).reshape(-1, _BLOCK)
    powers = np.einsum("bs,bs->b", blocks, blocks) / _BLOCK
    return float(np.sqrt(powers[powers >= _ACTIVE_RATIO * np.percentile(powers, 95)].mean()))


def at_speech_level(samples: FloatArray) -> FloatArray:
    """Band-limited and levelled. What is quieter than one step of 16 bits is not raised."""
    limited = band_limit(samples)
    level = active_level(limited)
    return limited * np.float32(SPEECH_LEVEL / level if level >= 1 else 1)


def as_loop(noise: FloatArray) -> FloatArray:
    """Fade the end into the start at constant power, so that a repeat makes no click."""
    fade = min(_FADE, len(noise) // 4)
    angle = np.linspace(0, np.pi / 2, fade, dtype=np.float32)
    joint = noise[:fade] * np.sin(angle) + noise[len(noise) - fade :] * np.cos(angle)
    return np.concatenate([joint, noise[fade : len(noise) - fade]])


def add_noise(speech: FloatArray, loop: FloatArray, start: int, snr: float) -> FloatArray:
    """`speech` is at SPEECH_LEVEL, and the noise from `start` on is put `snr` dB below that."""
    noise = np.resize(np.roll(loop, -start), len(speech))
    level = np.sqrt(np.square(noise).sum(dtype=np.float64) / max(len(noise), 1))
    return speech + noise * np.float32(SPEECH_LEVEL * 10 ** (-snr / 20) / max(level, 1e-3))


def transmit(samples: FloatArray, channel: str) -> bytes:
    """A WAV file in the channel's codec: G.711 mu-law, or full-rate GSM 06.10."""
    import soundfile

    wav = io.BytesIO()
    whole = np.clip(samples.round(), -32767, 32767).astype(np.int16)
    soundfile.write(wav, whole, RATE, _CODECS[channel], format="WAV")
    return wav.getvalue()
