"""Embeddings from Resemblyzer's voice encoder, whose wheel holds its weights."""

import warnings
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.embeddings.conditions import SidePlan
from spkrsel.errors import InputError
from spkrsel.models.compensation import unit_length

RATE = 16000
_WINDOW_FRAMES = 160  # what the encoder was trained on
_LEVEL = 10 ** (-30 / 20)
_BATCH = 256


@cache
def _encoder() -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import torch
            from resemblyzer import VoiceEncoder
    except ImportError as error:
        raise InputError(
            f"--backend embedding needs Resemblyzer ({error}). Install it with\n"
            "  pip install '.[embedding]' && pip install --no-deps resemblyzer==0.1.4\n"
            "or use another toolkit with --extractor external."
        ) from None
    torch.set_num_threads(1)
    return VoiceEncoder("cpu", verbose=False).eval()


def _windows(samples: FloatArray) -> list[FloatArray]:
    """Mel windows that cover the audio. Audio shorter than one is repeated to fill it."""
    from resemblyzer import wav_to_mel_spectrogram

    mel = wav_to_mel_spectrogram(np.resize(samples, max(len(samples), RATE // 10)))
    count = max(round(len(mel) / _WINDOW_FRAMES), 1)
    starts = np.linspace(0, max(len(mel) - _WINDOW_FRAMES, 0), count).astype(int)
    return [mel[(start + np.arange(_WINDOW_FRAMES)) % len(mel)] for start in starts]


def embed(sides: list[SidePlan]) -> dict[str, FloatArray]:
    """A vector for each condition of each side: the mean over its windows."""
    encoder = _encoder()
    import torch

    vectors: dict[str, FloatArray] = {}
    for side in sides:
        versions = side.spliced(RATE)
        if not versions:
            continue
        # One gain for the whole side, or a quiet unit would be made as loud as a vowel.
        # As in Resemblyzer's own preprocessing, quiet audio is raised but loud audio is left.
        whole = next(iter(versions.values()))
        gain = np.float32(max(_LEVEL / max(np.sqrt(np.mean(whole**2)), 1e-3), 1 / 32768))
        keys, windows = zip(
            *((key, own) for key, samples in versions.items() for own in _windows(gain * samples)),
            strict=True,
        )
        with torch.inference_mode():
            parts = [
                encoder(torch.from_numpy(np.array(windows[n : n + _BATCH]))).numpy()
                for n in range(0, len(windows), _BATCH)
            ]
        by_key = defaultdict(list)
        for key, vector in zip(keys, np.nan_to_num(np.vstack(parts)), strict=True):
            by_key[key].append(vector)
        vectors |= {key: unit_length(np.mean(own, axis=0)[None])[0] for key, own in by_key.items()}
    return vectors
