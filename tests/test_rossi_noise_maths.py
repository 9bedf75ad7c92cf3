import io

import numpy as np
import pytest
import soundfile
from scipy import signal, stats

from spkrsel.features.kurtosis import kurtosis_track, sliding_kurtosis
from spkrsel.features.mfcc import log_mel
from spkrsel.features.vad import VadOptions, detect_speech
from spkrsel.noise import telephone
from spkrsel.noise.analysis import CUES, TelephoneMfcc
from spkrsel.noise.conditions import PLACES
from spkrsel.noise.detector import DetectorOptions, band_snrs, detect_in_noise
from spkrsel.noise.selectors import METHODS, Selector, Side, select
from spkrsel.noise.sources import Noise, generate
from spkrsel.noise.telephone import RATE


def tone(hertz, seconds):
    return np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE).astype(np.float32)


def decibels(first, second):
    return 10 * np.log10(np.mean(first**2) / np.mean(second**2))


@pytest.mark.parametrize("seed", range(10))
def test_sliding_kurtosis_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    window, shift, dims = (int(n) for n in rng.integers((4, 1, 1), (60, 9, 40)))
    frames = (rng.standard_t(5, (200, dims)) + 1000 * (seed % 2)).astype(np.float32)
    expected = [
        stats.kurtosis(frames[start : start + window].astype(float)).mean()
        for start in range(0, 201 - window, shift)
    ]
    np.testing.assert_allclose(sliding_kurtosis(frames, window, shift), expected, atol=1e-8)


def test_kurtosis_of_short_and_constant_features():
    frames = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)
    frames[:, 0] = 5
    expected = stats.kurtosis(frames[:, 1:].astype(float)).mean()
    np.testing.assert_allclose(kurtosis_track(frames, 30, 5), [expected] * 7)
    assert not kurtosis_track(np.ones((50, 3), np.float32), 30, 5).any()
    assert kurtosis_track(frames[:0], 30, 5).shape == (0,)


def test_kurtosis_track_is_centred_on_a_spike():
    frames = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
    frames[152] = 100
    high = np.flatnonzero(kurtosis_track(frames, 30, 5) > 10)
    assert len(high) == 30
    assert abs(high.mean() - 152) <= 1


def random_side(seed, frames=400):
    rng = np.random.default_rng(seed)
    features, cues = (rng.laplace(size=(frames, n)).astype(np.float32) for n in (6, len(CUES)))
    return Side(f"side{seed}", features, cues, rng.random(frames) < 0.7)


@pytest.mark.parametrize("seed", range(5))
def test_selections_keep_equally_many_speech_frames(seed):
    side = random_side(seed)
    kept = {method: select(side, Selector(method)) for method in METHODS[1:]}
    assert len({mask.sum() for mask in kept.values()}) == 1
    assert len({mask.tobytes() for mask in kept.values()}) == len(kept)
    assert not any((mask & ~side.speech).any() for mask in kept.values())
    for cue in ("snr", "nasality", "peak"):
        assert side.cue(cue)[kept[cue]].min() >= side.cue(cue)[side.speech & ~kept[cue]].max()


def test_kurtosis_drops_a_quarter_of_all_frames_and_then_the_pauses():
    side = random_side(0)
    track = kurtosis_track(side.features, 30, 5)
    kept, limit = select(side, Selector("kurtosis")), np.sort(track)[299]
    assert kept[side.speech & (track < limit)].all()
    assert not kept[track > limit].any()


@pytest.mark.parametrize("method", METHODS)
def test_a_side_with_speech_keeps_a_frame(method):
    side = random_side(1, frames=2)
    side.speech[:] = False, True
    assert select(side, Selector(method, 0.95)).tolist() == [False, True]


@pytest.mark.parametrize("snr", [-5, 10, 30])
def test_snr_is_against_active_speech_and_short_noise_loops(snr):
    speech = telephone.at_speech_level(np.append(300 * tone(1000, 2), np.zeros(4 * RATE)))
    loop = np.random.default_rng(0).normal(size=900).astype(np.float32)
    noise = telephone.add_noise(speech, loop, 17, snr) - speech
    assert decibels(speech[: 2 * RATE], noise) == pytest.approx(snr, abs=0.1)
    assert np.corrcoef(noise[900:1800], np.roll(loop, -17))[0, 1] > 0.999


def test_band_limit_passes_only_the_telephone_band():
    gains = {f: decibels(telephone.band_limit(tone(f, 1)), tone(f, 1)) for f in (80, 1000, 3900)}
    assert gains[1000] == pytest.approx(0, abs=0.1)
    assert max(gains[80], gains[3900]) < -25


@pytest.mark.parametrize(
    ("channel", "codec", "low", "high"), [("landline", "ULAW", 30, 42), ("cell", "GSM610", 8, 30)]
)
def test_codecs_keep_the_timing_and_add_their_own_error(channel, codec, low, high):
    samples = 1000 * (tone(440, 1) + tone(1270, 1))
    wav = telephone.transmit(samples, channel)
    heard = soundfile.read(io.BytesIO(wav), RATE, dtype="int16")[0]
    assert soundfile.info(io.BytesIO(wav)).subtype == codec
    assert low < decibels(samples, heard - samples) < high


def test_enrolment_and_test_hear_different_halves_of_a_noise():
    noise = Noise.of("two tones", np.append(tone(500, 1), tone(2000, 1)))
    for loop, own, other in ((noise.enrolment, 500, 2000), (noise.test, 2000, 500)):
        power = signal.welch(loop, RATE, nperseg=RATE // 10)[1]
        assert power[own // 10] > 1e4 * power[other // 10]


def test_generated_noise_is_seeded_and_differs_by_place():
    np.testing.assert_array_equal(generate("office"), generate("office"))
    assert len({generate(place).tobytes() for place in PLACES}) == len(PLACES)


def test_detector_finds_what_a_level_threshold_loses_in_noise():
    truth = np.arange(1000) // 100 % 2 == 1
    voice = (tone(500, 10) + tone(750, 10)) * np.repeat(truth, RATE // 100)
    noise = np.random.default_rng(0).normal(size=10 * RATE)
    bands = log_mel(1000 * (0.8 * voice + noise).astype(np.float32), TelephoneMfcc())
    (found,) = detect_in_noise([band_snrs(bands)], DetectorOptions())
    (by_level,) = detect_speech([bands.mean(axis=1)], VadOptions())
    assert np.mean(found != truth[:998]) < 0.06 < np.mean(by_level != truth[:998])


@pytest.mark.parametrize("silent_seconds", [0, 3])
def test_steady_noise_is_not_speech(silent_seconds):
    noise = np.append(np.zeros(silent_seconds * RATE), np.random.default_rng(0).normal(size=40000))
    bands = log_mel(1000 * noise.astype(np.float32), TelephoneMfcc())
    assert not detect_in_noise([band_snrs(bands)], DetectorOptions())[0].any()
