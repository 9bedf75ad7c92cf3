import gzip
import pickle

import numpy as np
import pytest
from builders import noise_wav
from miniature_sre import write_sphere
from support import read_tsv, run_script, stored_features, write_files

from spkrsel.errors import InputError
from spkrsel.formats.archive import read_entry
from spkrsel.formats.audio import Source, read_audio, read_duration
from spkrsel.formats.ctm import read_ctm
from spkrsel.formats.text import read_table
from spkrsel.formats.trials import read_scores, read_trials, write_scores
from spkrsel.formats.tsv import write_tsv
from spkrsel.report.page import Page
from spkrsel.store.feature_writing import Ark, write_index
from spkrsel.store.features import Features
from spkrsel.units.intervals import to_frames
from spkrsel.units.lists import read_names
from spkrsel.units.phones import normalise_phones, normalise_words


def test_a_messy_ctm_reads_as_a_clean_one_and_nothing_is_retyped(tmp_path):
    text = "\ufeff;; made by hand\r\n0001\t1  0.29 0.1 NA 0.9\r\n\r\n  0001 1 1e0 .5 nan \r\n"
    (tmp_path / "a.ctm.gz").write_bytes(gzip.compress(text.encode()))
    ctm = read_ctm(tmp_path / "a.ctm.gz")
    assert (ctm.ids.tolist(), ctm.tokens.tolist(), ctm.lines.tolist()) == (
        ["0001"] * 2,
        ["NA", "nan"],
        [2, 4],
    )
    assert to_frames(ctm.starts).tolist() == [29, 100]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_ctm, "u 1 0 1 A\nu 1 0,5 1 B\n", r"f:2: the start '0,5'"),
        (read_ctm, "\nu,1,0,1,A\n", "f:2: expected 'id channel"),
        (read_ctm, "u 1 0 -1 A\n", "f:1: .* negative"),
        (read_trials, "a b target\na c maybe\n", "f:2: expected target or nontarget"),
        (read_trials, "a b target\na c TARGET\na b nontarget\n", "f:3: duplicate trial a b"),
        (read_table, "a x\nb y\na z\n", "f:3: duplicate id a, first seen on line 1"),
    ],
)
def test_bad_lines_are_named(tmp_path, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(write_files(tmp_path, f=text) / "f")


def test_scores_are_joined_by_id_and_none_may_be_missing(tmp_path):
    write_files(
        tmp_path,
        trials="1 a b\n0 a c\n0 d b\n",
        scores="d b -1\nx y 7\na b 2.5\na c 0\n",
        short="a b 1\n",
    )
    trials = read_trials(tmp_path / "trials")
    assert read_scores(tmp_path / "scores", trials).tolist() == [2.5, 0, -1]
    assert "EER 0.0000%" in run_script(
        "utils/compute_eer.py", tmp_path / "trials", tmp_path / "scores"
    )
    with pytest.raises(InputError, match="no score for 2 trials, such as a c"):
        read_scores(tmp_path / "short", trials)
    exact = np.float32([1 / 3, 1e-9, -12345.678])
    write_scores(tmp_path / "again", trials, exact)
    assert (np.float32(read_scores(tmp_path / "again", trials)) == exact).all()


def test_tokens_are_normalised():
    assert normalise_phones(["ah0_I", "AH1_B", "n_E", "sil", "<eps>", "+NSN+", "SPN_S"]) == [
        "AX",
        "AH",
        "N",
        *["SIL"] * 4,
    ]
    assert normalise_phones(["a1", "a4", "ong2", "N", "n_B", "sp"]) == [
        "a1",
        "a4",
        "ong2",
        "N",
        "n",
        "SIL",
    ]
    assert normalise_words(["the(2)", "[noise]", "null"]) == ["THE", "SIL", "NULL"]


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.nist", "a.aiff"])
def test_truncated_audio_is_found_before_it_is_decoded(tmp_path, name):
    path = noise_wav(tmp_path / name, 20)
    assert read_duration(Source(str(path))) == 20
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{name} is truncated"):
        read_duration(Source(str(path)))


def test_pipes_rates_and_channels(tmp_path):
    path = noise_wav(tmp_path / "a b.wav", rate=44100)
    plain, content = read_audio(Source(str(path)), 8000), path.read_bytes()
    (tmp_path / "dummy").write_bytes(content[:40] + b"\xff\xff\xff\xff" + content[44:])
    assert len(plain) == 8000
    assert (read_audio(Source(f"cat {tmp_path}/dummy |"), 8000) == plain).all()
    with pytest.raises(InputError, match="status 3: no disc"):
        read_audio(Source("echo no disc >&2; exit 3 |"), 8000)
    with pytest.raises(InputError, match="2 channels that carry different sound"):
        read_audio(Source(str(noise_wav(tmp_path / "call.wav", channels=2))), 8000)


@pytest.mark.parametrize("compressed", [False, True])
def test_sphere_channels_are_exact(tmp_path, compressed):
    samples = np.random.default_rng(0).integers(-3000, 3000, (800, 2), np.int16)
    write_sphere(tmp_path / "a.sph", samples, compressed)
    assert read_duration(Source(str(tmp_path / "a.sph"))) == 0.1
    assert (read_audio(Source(str(tmp_path / "a.sph"), 1), 8000) == samples[:, 1]).all()


def test_pickled_entries_are_refused(tmp_path):
    (tmp_path / "a.ark").write_bytes(b"u PKL" + pickle.dumps(np.ones((2, 2))))
    with pytest.raises(InputError, match="Pickled entries are refused"):
        read_entry(f"{tmp_path}/a.ark:2")


def test_users_text_stays_text(tmp_path):
    write_tsv(tmp_path / "a.tsv", [{"unit": "=1+1", "eer": -1.5}, {"unit": '"a', "eer": np.nan}])
    assert read_tsv(tmp_path / "a.tsv") == [
        {"unit": "'=1+1", "eer": "-1.5"},
        {"unit": '"a', "eer": ""},
    ]
    page = Page("<script>", ["<script>"])
    page.table([{"<script>": "<script>"}], "<script>")
    page.save(tmp_path / "a.html")
    assert "<script>" not in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "u 1 0 1 A\n\nv 1 2 1 B\n",
        "u 1 0 1 A \n \nv 1 2 1 B",
        "u  1 0 1 A\n\nv  1 2 1 B\n",
        " u 1 0 1 A 7\n\n v 1 2 1 B 7\n",
    ],
)
def test_stray_spaces_never_shift_a_column(tmp_path, text):
    ctm = read_ctm(write_files(tmp_path, f=text) / "f")
    assert (ctm.tokens.tolist(), ctm.ends.tolist(), ctm.lines.tolist()) == (
        ["A", "B"],
        [1, 3],
        [1, 3],
    )


@pytest.mark.parametrize("seed", range(5))
def test_any_frame_is_found_in_the_arks_of_a_set(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("spkrsel.store.features._MAPPED_FILES", 2)
    rng = np.random.default_rng(seed)
    lengths = np.append(rng.choice([0, 0, 1, 7, 30], 19), 5)
    matrices = {f"u{n:02d}": rng.random((own, 3), np.float32) for n, own in enumerate(lengths)}
    sides = {name: [name] for name in matrices}
    arks = Ark.each([list(sides.values())[first : first + 2] for first in range(0, 20, 2)])
    written = [
        ark.write(tmp_path, ((matrices[u], matrices[u][:, 0] > 0.5) for u in ark.utterances))
        for ark in arks
    ]
    write_index(tmp_path, tmp_path, sides, written, {})
    whole, features = np.vstack(list(matrices.values())), Features(tmp_path)
    assert np.array_equal(features.speech, whole[:, 0] > 0.5)
    picks = rng.integers(len(whole), size=50)
    for frames in (picks, np.sort(picks).astype(np.int32), np.arange(len(whole)), picks[:0]):
        assert np.array_equal(features.rows(frames), whole[frames])
    assert np.array_equal(stored_features(tmp_path)["u19"], matrices["u19"])


def test_a_list_of_units_may_have_comments(tmp_path):
    (tmp_path / "units").write_text("# mine\nAH, N # a nasal\nh#;#0\n")
    assert read_names(tmp_path / "units") == ["AH", "N", "h#", "#0"]
