"""The maths of unit discovery, against slow and plain references."""

from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from builders import log_likelihoods, small_protocol
from scipy.special import log_softmax
from scipy.stats import entropy, kurtosis, spearmanr

from spkrsel.arrays import Ragged, bounds_of
from spkrsel.discovery import ranking
from spkrsel.discovery.candidates import WindowOptions
from spkrsel.discovery.composition import describe, phone_entries
from spkrsel.discovery.dtw import paths
from spkrsel.discovery.instances import sample_speakers
from spkrsel.discovery.ngram_choice import Ngram, NgramOptions, choose
from spkrsel.discovery.spotter import Spotter, neighbours, spot
from spkrsel.discovery.spotter_training import SpotterOptions, deal, fit_network, tune_boosts
from spkrsel.discovery.viterbi import ClassLoop
from spkrsel.discovery.warping import Warp, train_reference
from spkrsel.discovery.window_measures import all_windows, window_information, window_kurtosis
from spkrsel.discovery.window_scores import window_errors
from spkrsel.errors import InputError
from spkrsel.evaluation.metrics import eer
from spkrsel.measures.parzen import mutual_information
from spkrsel.measures.relevance import relevance
from spkrsel.models.gmm import collect_stats, train_gmm
from spkrsel.recognisers.gmm_ubm import enrol
from spkrsel.units.lists import read_ngram_list


@pytest.mark.parametrize(("frames", "positions"), [(1, 5), (3, 8), (6, 6), (11, 4), (13, 5)])
def test_dtw_finds_the_cheapest_allowed_path(frames, positions):
    costs = np.random.default_rng(frames).random((frames, positions), np.float32)
    (starts,), (ends,) = paths(costs, np.array([0, frames]))
    assert (starts[0], ends[-1]) == (0, frames)
    assert (np.diff(starts) >= 0).all() and (ends > starts).all()

    tall = costs if frames >= positions else costs.T
    rows, columns = tall.shape
    allowed = [
        sum(tall[a:b, n].sum() for n, (a, b) in enumerate(pairwise((0, *cuts, rows))))
        for cuts in combinations(range(1, rows), columns - 1)
        if np.diff((0, *cuts, rows)).max() <= np.ceil(rows / columns) + 1
    ]
    found = sum(costs[starts[n] : ends[n], n].sum() for n in range(positions))
    assert found == pytest.approx(min(allowed), rel=1e-5)


def test_a_window_maps_back_to_the_same_sound_at_any_speed():
    rng = np.random.default_rng(0)
    sounds = 4 * rng.standard_normal((4, 6))
    labels = [np.repeat(range(4), rng.integers(7, 12, 4) + 3 * (n % 3)) for n in range(60)]
    instances = Ragged.of([sounds[own] + rng.standard_normal((len(own), 6)) for own in labels])
    warp = train_reference(instances, 40, 3).warp(instances)
    assert warp.normalised(instances).shape == (60, 40, 6)
    mapped = [own[a:b] for own, a, b in zip(labels, *warp.window(22, 28), strict=True)]
    assert np.mean(np.concatenate(mapped) == 2) > 0.99


def test_the_thesis_has_2925_candidates():
    assert 15 * len(WindowOptions().windows("Y_UW_N_OW")) == 2925
    assert WindowOptions().positions("S_T") == 20


def test_window_kurtosis_matches_scipy():
    frames = np.random.default_rng(1).gamma(2, 3, (30, 14, 4)) + np.arange(14)[:, None]
    windows = all_windows(14, 2, 6)
    expected = [kurtosis(frames[:, a : b + 1].reshape(-1, 4)).mean() for a, b in windows]
    np.testing.assert_allclose(window_kurtosis(frames, windows), expected, atol=1e-9)


def test_information_of_a_whole_ngram_is_the_thesis_estimate():
    rng = np.random.default_rng(2)
    speakers = rng.integers(6, size=40)
    frames = rng.standard_normal((40, 7, 5)) + rng.standard_normal((6, 1, 5))[speakers]
    expected = mutual_information(frames.reshape(-1, 5), np.repeat(speakers, 7))
    assert window_information(frames, speakers, np.array([[0, 6]])) == pytest.approx(expected, 1e-4)


def test_shared_kernels_match_a_sum_for_each_window():
    rng = np.random.default_rng(3)
    speakers, frames = np.arange(8) % 3, rng.standard_normal((8, 9, 3)) * np.arange(1, 10)[:, None]
    windows = all_windows(9, 2, 4)
    deviations = [frames[:, np.clip(n - 1, 0, 6) :][:, :3].std(axis=(0, 1)) for n in range(9)]
    expected = []
    for first, last in windows:
        points = list(product(range(8), range(first, last + 1)))
        sums = np.zeros((len(points), 3))
        for (row, (i, p)), (j, q) in product(enumerate(points), points):
            distance = (frames[i, p] - frames[j, q]) / deviations[(p + q) // 2] / 0.8
            weight = (last - first + 1) / 3 if (i, p) == (j, q) else 1
            sums[row, speakers[j]] += weight * np.exp(-distance @ distance / 2)
        expected.append(entropy(np.bincount(speakers), base=2) - entropy(sums.T, base=2).mean())
    found = window_information(frames, speakers, windows, 0.8)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_information_follows_speakers_and_not_shuffled_labels():
    rng = np.random.default_rng(4)
    speakers, frames = np.arange(120) % 12, rng.standard_normal((120, 40, 12))
    frames[:, 20:28] += rng.standard_normal((12, 1, 12))[speakers]
    windows = all_windows(40, 6, 11)
    real, shuffled = (
        window_information(frames, own, windows) for own in (speakers, rng.permutation(speakers))
    )
    first, last = windows[real.argmax()]
    assert first >= 19 and last <= 28
    outside = (windows[:, 1] < 20) | (windows[:, 0] >= 28)
    assert (real - shuffled)[real.argmax()] > 0.3
    assert np.abs(real - shuffled)[outside].max() < 0.1


@pytest.mark.parametrize("enrol_sides", [1, 3])
def test_window_scores_match_a_recogniser_for_each_window(tmp_path, enrol_sides):
    protocol = small_protocol(tmp_path, speakers=8, enrol_sides=enrol_sides)
    rng = np.random.default_rng(5)
    sides = np.sort(rng.integers(len(protocol.sides), size=70))  # some sides have no instance
    voices = 0.4 * rng.standard_normal((8, 4))
    own = [
        rng.standard_normal((rng.integers(8, 20), 4)) + voices[protocol.speaker[s]] for s in sides
    ]
    instances = Ragged.of([frames.astype(np.float32) for frames in own])
    speech = rng.random(len(instances.values)) < 0.97
    ubm, warp = train_gmm(instances.values, 3, 3), train_reference(instances, 12, 1).warp(instances)
    windows = all_windows(12, 7, 8)[::3]
    found = window_errors(ubm, instances, speech, sides, warp, protocol, windows)

    for (first, last), quick, rate in zip(windows, *found, strict=True):
        starts, ends = instances.bounds[:-1] + np.array(warp.window(first, last))
        rows = np.concatenate([np.arange(a, b) for a, b in zip(starts, ends, strict=True)])
        rows = rows[speech[rows]]
        counts = np.bincount(sides[instances.groups[rows]], minlength=len(protocol.sides))
        frames = Ragged(instances.values[rows], bounds_of(counts))
        assert quick == pytest.approx(relevance(ubm, frames, protocol), abs=1e-3)
        ratios = [
            log_likelihoods(replace(ubm, means=means), frames.values)
            - log_likelihoods(ubm, frames.values)
            for means in enrol(ubm, collect_stats(ubm, frames), protocol.enrolment, 10)
        ]
        matrix = Ragged(np.transpose(ratios), frames.bounds).means()
        scores = matrix[protocol.trial_side, protocol.trial_model]
        covered = protocol.covered(counts > 0)
        assert rate == pytest.approx(eer(scores[covered], protocol.key.is_target[covered]), abs=0.1)


def test_a_capped_sample_keeps_several_rows_of_each_speaker():
    speakers = np.repeat(np.arange(100), [400] + [5] * 99)
    counts = np.bincount(speakers[sample_speakers(speakers, 100)])
    assert counts.sum() == 100 and counts.max() <= 10
    assert np.median(counts[counts > 0]) == 5


def candidates(**columns):
    rows = zip(*columns.values(), strict=True)
    return [{"ngram": "A_B", "gender": ""} | dict(zip(columns, row, strict=True)) for row in rows]


def test_ranking_wants_high_information_and_low_kurtosis():
    nan = float("nan")
    rows = candidates(
        mi=[1, 3, 2.9, 2], kurtosis=[0, 5, 1, -1], relevance=[nan] * 4, eer=[20, 30, nan, 20]
    )
    rows = ranking.with_combined(rows, 0.25)
    best = {name: ranking.best_windows(rows, name)["A_B", ""] for name in ranking.SIGNS}
    assert best == {"combined": 2, "mi": 1, "kurtosis": 3, "relevance": 2, "eer": 3}


def test_a_measure_is_judged_by_rank_correlation_and_by_its_pick():
    mi, rates = np.random.default_rng(6).random((2, 30))
    ends = np.arange(30) % 3
    rows = ranking.with_combined(candidates(mi=mi, kurtosis=mi, start=0 * ends, end=ends), 0)
    judged = ranking.judge(rows, "mi", rates)
    assert judged["correlation"].value == pytest.approx(-spearmanr(mi, rates)[0])
    assert judged["gain"].value == pytest.approx(rates.mean() - rates[mi.argmax()])
    alike = rates[ends == ends[mi.argmax()]]
    assert judged["gain_at_length"].value == pytest.approx(alike.mean() - rates[mi.argmax()])


def test_composition_counts_the_frames_of_each_phone():
    entries = phone_entries(np.array([0, 10, 12, 15, 30, 34, 35]), np.array([10, 30]), 3)
    assert entries.tolist() == [[2, 5], [4, 5]]
    steps = np.tile(np.arange(8), (2, 1))
    facts = describe(["AY", "M", "IY"], entries, Warp(steps, steps + 1), 1, 3)
    np.testing.assert_allclose(facts["shares"], [4 / 6, 2 / 6, 0])
    np.testing.assert_allclose(facts["boundaries"], [3, 5])
    assert (facts["main_phone"], facts["main_pair"]) == ("AY", ["AY", "M"])
    assert (facts["pair_kind"], facts["crosses"]) == ("vowel-consonant", 0.5)


def test_choice_skips_overlaps_and_passes_empty_places_on():
    def ngram(name, first, count):
        starts = first + 100 * np.arange(count)
        return Ngram(name, {"background": count, "dev": 99}, np.c_[starts, starts + 20])

    shortlists = {
        5: [ngram("long", 0, 30), ngram("rare", 30, 3)],
        4: [ngram("inside", 2, 40), ngram("a", 50, 20), ngram("b", 75, 15), ngram("c", 25, 14)],
    }
    chosen = choose(shortlists, NgramOptions(orders=(4, 5), counts=(1, 2)))
    assert [own.name for own in chosen] == ["long", "a", "b"]


PHONES = ["Y", "UW", "N", "OW", "S", "T"]


@pytest.mark.parametrize(
    "text",
    [
        "Y_UW_N_OW\nS_T\n",
        "\ufeff# mine\r\ny uw1 n ow0\r\n\r\nS\tT # a transition\r\nS T\r\n",
        '"Y_UW_N_OW";"s_t"',
        "Y,UW,N,OW\nS,T,,\n,,,\n",
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    assert read_ngram_list(tmp_path / "list", PHONES) == ["Y_UW_N_OW", "S_T"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S_T\nYOU_KNOW\n", "list:2: 'YOU' is not a phone"),
        ("My list\nS_T\n", "list:1: 'My' is not a phone"),
        ("# nothing\n", "lists 0 N-grams"),
        ("S " * 13, "list:1: an N-gram has at most 12"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, message):
    (tmp_path / "list").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ngram_list(tmp_path / "list", PHONES)


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        (NgramOptions, {"orders": (4, 5), "counts": (3,)}),
        (WindowOptions, {"shortest": 12}),
        (SpotterOptions, {"context": 8}),
        (SpotterOptions, {"share": 0.3}),
    ],
)
def test_settings_that_clash_are_refused(settings, values):
    with pytest.raises(InputError, match=f"--{next(iter(values))}"):
        settings(**values)


@pytest.mark.parametrize("states", [1, 2])
def test_viterbi_finds_the_likeliest_path(states):
    loop = ClassLoop.of(np.array([6.0, 3, 4]), np.array([2.0, 1, 1]), states)
    scores = 3 * np.random.default_rng(states).standard_normal((6, 3))
    every = np.array(list(product(range(3 * states), repeat=6)))
    chance = loop.startprob_[every[:, 0]] * loop.transmat_[every[:, :-1], every[:, 1:]].prod(axis=1)
    best = every[np.argmax(chance * np.exp(scores[range(6), every // states].sum(axis=1)))]
    found = loop.classes(np.vstack([scores, scores]), np.array([6, 0, 6]))
    assert found.tolist() == 2 * (best // states).tolist()


def sign_spotter(gender=""):
    """It calls a frame UP if its one feature is above 1, and DOWN if it is below -1."""
    hidden, output = np.float32([[1, -1], [0, 0]]), np.float32([[0, 9, 0], [0, 0, 9], [9, 0, 0]])
    model = np.zeros(3), np.full(3, 4.0), np.ones(3)
    return Spotter(["UP", "DOWN"], gender, 1, 1, hidden, output, *model)


def test_spotting_skips_silence_and_stops_at_an_utterances_end():
    def utterance(values, speech):
        return np.float32(values)[:, None], np.array(speech, bool)

    utterances = [
        utterance([0, 3, 3, 3, 3, 0, -3], [1, 1, 0, 1, 1, 1, 1]),
        utterance([], []),
        utterance([-3, -3, 0], [1, 1, 1]),
        utterance([3, 3], [1, 1]),
    ]
    ctm = spot([sign_spotter("f")], dict(zip("abcd", "fffm", strict=True)), utterances).in_order()
    assert ctm.ids.tolist() == ["a", "a", "a", "c"]
    assert ctm.tokens.tolist() == ["UP", "UP", "DOWN", "DOWN"]
    np.testing.assert_allclose(100 * np.c_[ctm.starts, ctm.ends], [[1, 2], [3, 5], [6, 7], [0, 2]])


def test_context_stays_inside_the_utterance():
    assert neighbours(np.array([2, 3]), np.array([0, 3, 3, 9]), 3).tolist() == [
        [1, 2, 2],
        [3, 3, 4],
    ]


@pytest.mark.parametrize("classes", [2, 4])
def test_a_stored_network_classifies_unscaled_features(classes):
    rng = np.random.default_rng(7)
    labels = np.arange(1200) % classes
    inputs = np.float32(
        100 + (6 * np.eye(4)[labels] + rng.standard_normal((1200, 4))) * [1, 9, 3, 50]
    )
    hidden, output = fit_network(inputs, labels, SpotterOptions(hidden_nodes=60, epochs=20))
    spotter = replace(sign_spotter(), hidden=hidden, output=output)
    found = spotter.log_posteriors(inputs, np.arange(1200)[:, None])
    nodes = np.maximum(np.c_[inputs, np.ones(1200)] @ hidden, 0)
    np.testing.assert_allclose(
        found, log_softmax(np.c_[nodes, np.ones(1200)] @ output, 1), atol=1e-3
    )
    assert np.mean(found.argmax(axis=1) == labels) > 0.98


def test_tuning_gives_each_unit_its_share():
    scores = np.repeat(np.random.default_rng(8).normal([0, 3, -9], 2, (4000, 3)), 5, axis=0)
    spotter = tune_boosts(sign_spotter(), scores, 0.05)
    shares = np.bincount(spotter.decode(scores, np.array([len(scores)]))) / len(scores)
    np.testing.assert_allclose(shares[1:], 0.05, rtol=0.1)


def test_groups_hold_at_most_five_units():
    assert deal("abcdefghijk", 5) == [list("adgj"), list("behk"), list("cfi")]
