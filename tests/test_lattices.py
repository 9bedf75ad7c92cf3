import gzip
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import soundfile
from lattice_builders import (
    PHONES,
    all_paths,
    arcs_of,
    as_htk,
    as_kaldi,
    as_word_nodes,
    counted,
    enumerated_counts,
    random_lattice,
    symbol_table,
    touching,
    weight,
)
from support import run_script, write_files

from spkrsel.errors import InputError
from spkrsel.formats.ctm import read_ctm
from spkrsel.lattices.given import GivenOptions, read_given
from spkrsel.lattices.lattice import Lattice, join
from spkrsel.lattices.posteriors import frame_posteriors
from spkrsel.ngrams.counting import BestOutside, BestPath, Paths
from spkrsel.store.lattices import Lattices, pack, write_lattices

SCALE = 0.3


def windows(lattice, seed):
    rng = np.random.default_rng(seed)
    inside = [sorted(rng.choice(lattice.frames + 1, 2, replace=False)) for _ in range(3)]
    return [(0, lattice.frames), (0, lattice.frames + 9), *inside]


@pytest.mark.parametrize("seed", range(30))
def test_counts_equal_the_enumeration_of_paths(seed):
    lattice = random_lattice(seed)
    weights = {path: weight(path, SCALE) for path in all_paths(lattice)}
    for start, end in windows(lattice, seed):
        summed, best = Counter(), Counter()
        for path, own in weights.items():
            inside = touching(lattice, path, start, end)
            summed[inside] += own
            best[inside] = max(best[inside], own)
        only = {touching(lattice, max(weights, key=weights.get), start, end): 1}
        for kind, reference in ((Paths, summed), (BestOutside, best), (BestPath, only)):
            found = counted(kind(lattice, SCALE), start, end)
            assert found == pytest.approx(enumerated_counts(reference), abs=1e-5), kind


@pytest.mark.parametrize("seed", range(5))
def test_frame_posteriors_equal_the_enumeration_of_paths(seed):
    lattice = random_lattice(seed)
    paths, expected = all_paths(lattice), np.zeros((lattice.frames, len(PHONES)))
    for path in paths:
        for arc in (arc for arc in path if arc.phone):
            frames = slice(lattice.times[arc.source], lattice.times[arc.target])
            expected[frames, PHONES.index(arc.phone)] += weight(path, SCALE)
    expected /= sum(weight(path, SCALE) for path in paths)
    found = frame_posteriors(lattice, SCALE, lattice.frames + 1)
    assert found == pytest.approx(np.vstack([expected, expected[-1]]), abs=1e-6)


def test_the_store_loses_nothing_and_joined_pieces_keep_their_times(tmp_path):
    first, second = random_lattice(0), Lattice.of_path(["ZH", "AA"], [0, 3, 7])
    joined = join([first, second], [0, 50])
    write_lattices(tmp_path, [pack("a", first), pack("b", joined)], "")
    stored = Lattices(tmp_path)
    assert arcs_of(stored["a"]) == arcs_of(first)
    assert stored["b"].times[-3:].tolist() == [50, 53, 57]
    assert [arc.phone for arc in arcs_of(stored["b"])[-2:]] == ["ZH", "AA"]
    assert arcs_of(Lattices(tmp_path, PHONES)["b"])[-2].phone is None


def read_back(folder, text, name="utt.lat"):
    write_files(folder, phones__txt=symbol_table(PHONES))
    content = text.encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    found, _ = read_given(GivenOptions(), {"utt": "utt"}, [folder / name])
    write_lattices(folder, [item.packed for item in found], "")
    return Lattices(folder, PHONES)["utt"]


@pytest.mark.parametrize("seed", range(10))
def test_every_format_gives_the_same_counts(seed, tmp_path):
    lattice = random_lattice(seed, epsilons=seed % 2)
    texts = {
        "other.slf": as_htk(random_lattice(99), "other") + as_htk(lattice),
        "saved.slf": "\ufeff" + as_htk(lattice).replace("\n", "\r\n").replace(" a=", " acoustic="),
        "lat.1.gz": as_kaldi(random_lattice(99), "0001") + as_kaldi(lattice),
    }
    if not seed % 2:
        texts["frames.txt"] = as_kaldi(lattice, compact=False)
        texts["utt.slf.gz"] = as_word_nodes(lattice, sphinx=False)
        texts["utt.lat"] = as_word_nodes(lattice, sphinx=True)
    for name, text in texts.items():
        paths = Paths(read_back(tmp_path, text, name), SCALE)
        for start, end in windows(lattice, seed):
            expected = counted(Paths(lattice, SCALE), start, end)
            assert counted(paths, start, end) == pytest.approx(expected, abs=1e-5), name


def test_the_header_of_an_slf_changes_its_scores(tmp_path):
    text = 'base=10 wdpenalty=-1\nI=0 t=0\nI=1 t=0.29\nJ=0 END=1 START=0 WORD="AA" a=-2 l=-1\n'
    lattice = read_back(tmp_path, text)
    assert lattice.frames == 29
    assert arcs_of(lattice)[0][2:] == ("AA", *map(pytest.approx, np.log([1e-3, 1e-1])))


NODES = "I=0 t=0\nI=1 t=0.1\nI=2 t=0.1\nI=3 t=0.2\n"
LINKS = "J=0 S=0 E=1 W=N\nJ=1 S=1 E=2 W=N\nJ=2 S=2 E=3 W=N\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"N=4 L=4\n{NODES}{LINKS}J=3 S=2 E=1 W=N\n", "the lattice utt has a cycle"),
        (f"N=4 L=5\n{NODES}{LINKS}", "the lattice utt has 3 links, not 5"),
        (f"N=4 L=4\n{NODES}{LINKS}J=3 S=2", r"utt.lat:9: the field E= is missing"),
        (f"N=4 L=3\n{NODES}{LINKS}".replace("t=0.2", "t=0,2"), "utt.lat:5: t=0,2 is not a number"),
        (f"N=4 L=3\n{NODES}{LINKS}".replace("t=0.2", "t=0.05"), "ends before it starts"),
        ("VERSION=1.0\nN=0 L=0\n", "the lattice utt is empty"),
        ("", "utt.lat is empty"),
        ("utt\n\n", "the lattice utt is empty"),
        ("utt\n0 1 1 0,1,7\n1 2 1 0,1,7\n2 1 1 0,1,7\n2\n", "the lattice utt has a cycle"),
        ("utt\n0 1 1 0,1,7\n1 2 1 0,1,7\n", "the lattice utt stops at state 2"),
        ("utt\n0 1 1 0,1,7\n1 2 1 0,", "utt.lat:3: expected .* in the lattice utt"),
        ("utt\n0 1 1 0,1,\n1\n", "no transition ids"),
        ("utt\n0 1 77 0,1,7\n1\n", "integer labels without names: 77"),
    ],
)
def test_a_bad_lattice_is_named(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_back(tmp_path, text)


def test_import_matches_original_ids_and_checks_them(tmp_path):
    lattice = Lattice.of_path(["sil", "aa1_B"], [0, 30, 100])
    data = write_files(
        tmp_path / "data",
        utt2spk="s-a s\ns-b s\n",
        utt2original="s-a a\ns-b b\n",
        utt2dur="s-a 1\ns-b 1\n",
    )
    given = write_files(tmp_path / "given", a__slf=as_htk(lattice, "a"))

    def run(**options):
        return run_script("steps/import_lattices.py", given, data, tmp_path / "out", **options)

    assert "have no lattice: s-b" in run(fails=True)
    write_files(given, b__slf=as_htk(Lattice.of_path(["N"], [0, 300]), "b"))
    assert "the lattice of s-b ends at 3.00 s" in run(fails=True)
    write_files(given, b__slf=as_htk(lattice, "b"))
    run()
    assert [arc.phone for arc in arcs_of(Lattices(tmp_path / "out")["s-b"])] == ["SIL", "AA"]


def decode(folder, **audio):
    data = write_files(
        folder / "data",
        wav__scp="".join(f"{name} {folder / name}.wav\n" for name in audio),
        utt2spk="".join(f"{name} {name}\n" for name in audio),
    )
    for name, samples in audio.items():
        soundfile.write(folder / f"{name}.wav", samples, 16000)
    run_script("steps/decode_lattices.py", data, folder / "out")
    return Lattices(folder / "out")


def test_silent_and_tiny_clips_decode_to_silence(tmp_path):
    lattices = decode(tmp_path, silent=np.zeros(16000), tiny=np.linspace(-0.1, 0.1, 100))
    for name in ("silent", "tiny"):
        assert {arc.phone for arc in arcs_of(lattices[name])} == {"SIL"}


@pytest.mark.speech
def test_a_decoded_lattice_agrees_with_the_alignment_even_after_a_cut(tmp_path):
    root, name = Path(os.environ["SPKRSEL_SPEECH"]), "1272-128104-0000"
    samples = soundfile.read(next(root.glob(f"LibriSpeech/dev-clean/1272/*/{name}.*")))[0]
    samples = samples[: len(samples) // 160 * 160]
    lattices = decode(tmp_path, long=np.tile(samples, 8))
    frames = len(samples) // 160
    heard = frame_posteriors(lattices["long"], 0.1, 8 * frames).argmax(axis=1).reshape(8, frames)
    ctm = read_ctm(root / "alignments/dev-clean.phones.ctm.gz").of_ids([name]).speech()
    middles = np.round(50 * (ctm.starts + ctm.ends)).astype(int)
    agreement = (heard[:, middles] == ctm.tokens.positions(lattices.phones)).mean(axis=1)
    assert agreement.min() > 0.3
