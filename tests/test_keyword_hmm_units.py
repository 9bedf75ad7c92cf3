import numpy as np
import pytest

from spkrsel.arrays import Ragged
from spkrsel.errors import InputError
from spkrsel.formats.ctm import Ctm
from spkrsel.recognisers.keyword_models import HmmOptions, topology
from spkrsel.store.keywords import Keywords
from spkrsel.units import keywords
from spkrsel.units.intervals import to_frames
from spkrsel.units.lists import read_keyword_list
from spkrsel.units.ngrams import find


def sentence(text, overlap=0.0):
    words = enumerate(text.split())
    return Ctm.of(("u", 0.2 * n, 0.2 * n + 0.2 + overlap, word) for n, word in words)


@pytest.mark.parametrize("overlap", [0, 0.01])
@pytest.mark.parametrize(
    "text, expected",
    [
        ("YOU KNOW KNOW YOU", "YOU_KNOW KNOW YOU"),
        ("YOU SIL KNOW", "YOU KNOW"),
        ("YOU KNOW WHAT", "YOU_KNOW WHAT"),
        ("YOU KNOW YOU KNOW", "YOU_KNOW YOU_KNOW"),
        ("YOU KNOW WHAT I MEAN", "YOU_KNOW WHAT_I_MEAN"),
        ("NOTHING HERE", ""),
    ],
)
def test_the_longer_keyword_takes_the_frames(text, expected, overlap):
    names = ["KNOW", "YOU", "WHAT", "KNOW_WHAT", "YOU_KNOW", "WHAT_I_MEAN"]
    found = find(sentence(text, overlap), names)
    kept = keywords.without_overlaps(found.tokens, to_frames(found.starts), to_frames(found.ends))
    assert found.select(kept).in_order().tokens.tolist() == expected.split()


def test_the_thesis_has_18_and_38_keywords():
    assert (len(set(keywords.THESIS_SMALL)), len(set(keywords.THESIS_LARGE))) == (18, 38)


def test_words_and_pairs_are_ranked_together():
    ranked = keywords.by_frequency([sentence("OF THE A OF THE SIL THE SIL SIL SIL")])
    assert ranked[:3] == ["THE", "OF", "OF_THE"]


def test_frames_count_for_the_first_keyword_that_has_them():
    speech = np.arange(12) != 1
    added = keywords.added_frames(*np.array([[1, 0, 2], [0, 4, 4], [8, 8, 6]]), speech, 4)
    assert added.tolist() == [4, 3, 0, 0]


@pytest.mark.parametrize(
    "lengths, phones, options, expected",
    [
        ([24] * 100, 3, {}, (6, 8)),
        ([24] * 100, 1, {}, (3, 8)),
        ([24] * 100, 0, {}, (6, 8)),
        ([24] * 100, 3, {"time_order": False}, (1, 48)),
        ([24] * 20, 3, {}, (6, 2)),
        ([24] * 4, 3, {}, (2, 1)),
        ([1] * 80, 3, {}, (1, 2)),
        ([24], 3, {}, (1, 0)),
    ],
)
def test_topology(lengths, phones, options, expected):
    examples = Ragged.of([np.zeros(length) for length in lengths])
    assert topology(examples, phones, HmmOptions(**options)) == expected


def test_a_small_set_with_no_model_falls_back_on_the_large():
    assert Keywords(["A", "B", "C"], ["A"], {}, "").trained(["C", "B"]) == {
        "": ["B", "C"],
        "_small": ["B"],
    }


@pytest.mark.parametrize(
    "text",
    [
        "YOU_KNOW\nUHHUH\nOKAY\n",
        "\ufeff# mine\r\nyou know\r\n\r\nuh-huh  # a filler\r\nOK\r\nokay\r\n",
        '"you know",uh huh;Okay,,\n',
        "you_know\tuhhuh\tokay",
    ],
)
def test_lists_as_people_write_them(tmp_path, text):
    (tmp_path / "list").write_text(text, "utf-8", newline="")
    assert read_keyword_list(tmp_path / "list") == ["YOU_KNOW", "UHHUH", "OKAY"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("# nothing\n", "has 0 keywords"),
        ("UM\nYEAH OKAY RIGHT WELL\n", "list:2: .* several keywords"),
        ("YOU_KNOW YEAH\n", "list:1: .* several keywords"),
    ],
)
def test_bad_lists(tmp_path, text, message):
    (tmp_path / "list").write_text(text)
    with pytest.raises(InputError, match=message):
        read_keyword_list(tmp_path / "list")
