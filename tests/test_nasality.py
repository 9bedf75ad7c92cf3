import numpy as np
import pytest
from scipy.signal import lfilter

from spkrsel.features.mfcc import MfccOptions, mfcc
from spkrsel.features.nasality import NAMES, RATE, nasality

TIME = np.arange(RATE) / RATE


def tones(*pairs):
    dither = np.random.default_rng(0).normal(0, 0.05, RATE)
    return dither + sum(size * np.sin(2 * np.pi * hertz * TIME) for hertz, size in pairs)


def vowel(*poles, pitch=100):
    """Pulses through parallel resonators of (hertz, gain), 60 Hz wide."""
    pulses = np.diff(np.floor(TIME * pitch), prepend=0) + np.random.default_rng(0).normal(
        0, 1e-3, RATE
    )
    radius = np.exp(-np.pi * 60 / RATE)
    parts = (
        gain
        * (-1) ** number
        * lfilter(
            [1, 0, -1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], pulses
        )
        for number, (hertz, gain) in enumerate(poles)
    )
    return 2000 * sum(parts)


def typical(samples):
    return dict(zip(NAMES, np.median(nasality(samples), axis=0), strict=True))


def test_levels_of_known_tones():
    found = typical(tones((200, 500), (600, 5000), (3000, 50)))
    assert found["a1h1max800"] == pytest.approx(20, abs=0.5)
    assert found["frat"] == pytest.approx(40, abs=0.5)
    louder = typical(10 * tones((200, 500), (600, 5000), (3000, 50)))
    assert louder["c0"] - found["c0"] == pytest.approx(20, abs=0.5)
    assert typical(tones((200, 5000), (600, 500)))["a1max800"] - found["a1max800"] == pytest.approx(
        20, abs=1
    )


def test_centre_and_spread_follow_the_low_band():
    flat = typical(np.random.default_rng(0).normal(0, 1000, RATE))
    assert flat["ctm01k"] == pytest.approx(500, abs=10)
    assert flat["std01k"] == pytest.approx(1000 / np.sqrt(12), abs=10)
    low, high = typical(tones((250, 3))), typical(tones((750, 3)))
    assert low["ctm01k"] < 400 < 600 < high["ctm01k"]
    assert low["std01k"] < flat["std01k"]


def test_poles_around_the_first_formant():
    found = typical(vowel((250, 0.4), (700, 1), (1200, 0.3), (2500, 0.2)))
    assert found["f1-fp0"] == pytest.approx(450, abs=70)
    assert found["fp1-f1"] == pytest.approx(500, abs=70)
    weaker = typical(vowel((250, 0.2), (700, 1), (1200, 0.15), (2500, 0.2)))
    assert weaker["a1-p0"] > found["a1-p0"] + 2 > 2
    assert weaker["a1-p1"] > found["a1-p1"] + 2 > 2


def test_teager_profiles_agree_for_one_component_only():
    single = tones((600, 3000)) * (1 + 0.5 * np.sin(2 * np.pi * 25 * TIME))
    assert typical(single)["tef1"] > 0.95
    assert typical(single + tones((250, 2000), (950, 2000)))["tef1"] < 0.6


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(0),
        np.zeros(199),
        np.zeros(900),
        np.full(900, 32767.0),
        32767 * np.sign(tones((100, 1))),
    ],
)
def test_any_audio_gives_finite_values_on_the_mfcc_frames(samples):
    features = nasality(samples)
    assert features.shape == (len(mfcc(samples, MfccOptions())), 11)
    assert np.isfinite(features).all()
