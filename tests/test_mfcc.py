import numpy as np
import pytest
from scipy.fft import dct

from spkrsel.features.front_end import side_features
from spkrsel.features.mfcc import MfccOptions, add_deltas, mfcc
from spkrsel.features.vad import VadOptions


def frame_by_frame(samples, rate):
    window, rows = int(rate * 0.025), []
    size = 2 ** int(np.ceil(np.log2(window)))
    edges = np.linspace(*1127 * np.log1p(np.array([20, rate / 2]) / 700), 25)
    mels = 1127 * np.log1p(np.arange(size // 2) * rate / size / 700)
    filters = np.array([np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(23)])
    for start in range(0, len(samples) - window + 1, rate // 100):
        frame = samples[start : start + window] - samples[start : start + window].mean()
        frame = (frame - 0.97 * np.append(frame[0], frame[:-1])) * np.hanning(window) ** 0.85
        bands = np.log(filters @ np.abs(np.fft.rfft(frame, size)[:-1]) ** 2)
        rows.append(dct(bands, norm="ortho")[:20] * (1 + 11 * np.sin(np.pi * np.arange(20) / 22)))
    return np.array(rows)


@pytest.mark.parametrize("rate", [8000, 4200, 16000])
def test_mfccs_equal_a_plain_computation_even_with_an_offset(rate):
    samples = np.random.default_rng(rate).normal(700, 1000, 6 * rate + 17).round()
    assert (
        np.abs(
            mfcc(samples.astype(np.float32), MfccOptions(rate)) - frame_by_frame(samples, rate)
        ).max()
        < 1e-3
    )


def test_deltas_are_slopes():
    parabola = np.arange(20, dtype=np.float32)[:, None] ** 2
    assert add_deltas(parabola, 2)[10] == pytest.approx([100, 20, 2])


def test_speech_is_found_and_its_mean_removed_beside_empty_and_silent_clips():
    burst = np.random.default_rng(0).normal(size=24000) * np.repeat([10, 3000, 10], 8000)
    clips = [own.astype(np.float32) for own in (burst, np.zeros(50), np.zeros(900))]
    (features, speech), (empty, _), (silent, none) = side_features(
        clips, MfccOptions(), VadOptions()
    )
    assert np.flatnonzero(speech)[[0, -1]] == pytest.approx([99, 199], abs=2)
    assert np.abs(features[speech].mean(axis=0)).max() < 1e-3
    assert empty.shape == (0, 40)
    assert np.isfinite(silent).all()
    assert not none.any()
