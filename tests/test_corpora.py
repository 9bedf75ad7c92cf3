import hashlib
import io
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import soundfile
from builders import copy_sets, edit_lines, noise_wav
from miniature_sre import FOREIGN_CALL, SHARED_SPEAKER, write_miniature_sre, write_sphere
from support import run_recipe, run_script, stored_features, systems, write_files
from test_data_dirs import check_kaldi_rules

from spkrsel.corpora.download import fetch_and_unpack
from spkrsel.corpora.folder import Folder
from spkrsel.data.datadir import SETS, read_tables
from spkrsel.errors import InputError
from spkrsel.formats.archive import ArchiveWriter
from spkrsel.formats.text import read_table


def unit_results(work, *options):
    """The measures of every unit, which depend on audio, alignments, sides and trials."""
    run_recipe("sre_phone_units", *options, "--work-dir", work, "--stop-stage", 3)
    return [
        (work / "exp/measures/main" / name / "measures.tsv").read_text() for name in ("dev", "eval")
    ]


@pytest.fixture(scope="module")
def reference(small_corpus, tmp_path_factory):
    work = tmp_path_factory.mktemp("reference")
    return work, unit_results(work, "--data", small_corpus)


def as_messy_pipes(source, target):
    for name in SETS:
        own = copy_sets(source, target) if name == SETS[0] else target
        edit_lines(
            own / name / "wav.scp",
            lambda lines: ["{} cat '{}' |".format(*line.split(maxsplit=1)) for line in lines],
        )
        edit_lines(
            own / name / "spk2gender",
            lambda lines: [line.replace(" f", " Female").replace(" m", " M") for line in lines],
        )
        for file in (own / name).iterdir():
            lines = [line.replace(" ", "\t", 1) for line in file.read_text().splitlines()[::-1]]
            file.write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    return ["--data", target]


def as_segmented_sphere(source, target):
    copy_sets(source, target)
    for name in SETS:
        data, scp, segments, starts = read_tables(source / name), [], [], {}
        for session in sorted(set(data["utt2session"].values())):
            own = [u for u in data.utterances if data["utt2session"][u] == session]
            clips = [soundfile.read(data["wav.scp"][u], dtype="int16")[0] for u in own]
            ends = np.cumsum([len(clip) for clip in clips]) / 8000
            starts |= dict(zip(own, [0, *ends], strict=False))
            segments += [
                f"{u} {session} {starts[u]} {end}\n" for u, end in zip(own, ends, strict=True)
            ]
            write_sphere(
                target / f"audio/é $({session}).sph",
                np.concatenate(clips)[:, None] * np.int16([0, 1]),
            )
            scp.append(f"{session} audio/é $({session}).sph\n")
        channels = "".join(f"{line.split()[0]} f{line.split()[0]} B\n" for line in scp)
        write_files(
            target / name,
            wav__scp="".join(scp),
            segments="".join(segments),
            reco2file_and_channel=channels,
        )
        (target / name / "words.ctm").unlink()
        edit_lines(
            target / name / "phones.ctm",
            lambda lines, starts=starts: [
                f"f{u[:-3]} B {float(s) + starts[u]:.2f} {d} {t.lower()}_I"
                for u, _, s, d, t in map(str.split, lines)
            ],
        )
    return ["--data", target]


def as_folders_with_textgrids(source, target):
    for name in SETS:
        data = read_tables(source / name)
        run_script("utils/write_textgrids.py", source / name, target / "grids" / name)
        for utterance, wav in data["wav.scp"].items():
            folder = (
                target / "my 'corpus'" / name / data["utt2spk"][utterance] / utterance.split("-")[1]
            )
            folder.mkdir(parents=True, exist_ok=True)
            soundfile.write(
                folder / f"{utterance}.FLAC", *soundfile.read(wav, dtype="int16"), format="FLAC"
            )
            shutil.copy(target / "grids" / name / f"{utterance}.TextGrid", folder)
        shutil.copy(source / name / "spk2gender", target / "my 'corpus'" / name)
    return ["--corpus", "folder", "--corpus-dir", target / "my 'corpus'", "--side-seconds", 20]


def as_cuts(source, target):
    target.mkdir()
    for name in SETS:
        run_script("utils/write_cuts.py", source / name, target / f"cuts_{name}.jsonl.gz")
    return ["--corpus", "lhotse", "--corpus-dir", target]


@pytest.mark.parametrize(
    "form",
    [
        as_messy_pipes,
        as_segmented_sphere,
        as_folders_with_textgrids,
        pytest.param(as_cuts, marks=pytest.mark.torch),
    ],
)
def test_every_lossless_form_gives_the_same_tables(small_corpus, reference, tmp_path, form):
    assert unit_results(tmp_path / "work", *form(small_corpus, tmp_path / "form")) == reference[1]
    check_kaldi_rules(tmp_path / "work/data/dev")


def test_features_with_ranges_stand_in_for_audio(small_corpus, reference, tmp_path):
    own = copy_sets(small_corpus, tmp_path / "own")
    for name in SETS:
        stored, rows = reference[0] / "exp/features" / name, {}
        with ArchiveWriter(own / name, "feats") as archive:
            for utterance, matrix in stored_features(stored).items():
                archive.write(utterance, np.pad(matrix[:, :20], ((5, 9), (0, 0))))
                rows[utterance] = len(matrix)
        edit_lines(
            own / name / "feats.scp",
            lambda lines, rows=rows: [f"{line}[5:{rows[line.split()[0]] + 4}]" for line in lines],
        )
        shutil.copy(stored / "vad.scp", own / name)
        (own / name / "wav.scp").unlink()
    for ours, theirs in zip(
        unit_results(tmp_path / "work", "--data", own), reference[1], strict=True
    ):
        kurtosis = [
            [float(line.split("\t")[4]) for line in table.splitlines()[1:]]
            for table in (ours, theirs)
        ]
        assert kurtosis[0] == pytest.approx(kurtosis[1], abs=1e-3)


@pytest.mark.torch
def test_selected_data_becomes_cuts_of_its_units(demo_run, tmp_path):
    import lhotse

    run_script(
        "utils/write_cuts.py", demo_run / "results/selected/eval", tmp_path / "cuts.jsonl.gz"
    )
    pieces = list(
        lhotse.load_manifest(tmp_path / "cuts.jsonl.gz").subset(first=2).trim_to_supervisions()
    )
    assert {cut.supervisions[0].text for cut in pieces} == set(
        systems(demo_run)["top5"]["units"].split()
    )
    assert pieces[0].supervisions[0].gender == "f"
    assert pieces[0].load_audio().shape == (1, round(pieces[0].duration * 8000))


def test_a_voxceleb_folder_with_its_trial_list(tmp_path):
    for name in ("id1/vid a/00001.wav", "id1/vidb/00001.wav", "id2/vidc/00001.wav"):
        noise_wav(tmp_path / "vox" / name)
    write_files(tmp_path / "vox/id1/vidb", **{"00001__txt": "Hello,\nworld"})
    write_files(
        tmp_path,
        list="1 id1/vid_a/00001.wav id1/vidb/00001.wav\n0 id1/vidb/00001.wav id2/vidc/00001.m4a\n",
    )
    folder = Folder(tmp_path / "vox")
    trials = folder.read_trials(tmp_path / "list")
    assert (trials.models.tolist(), trials.sides.tolist()) == (
        ["id1-vid_a-00001", "id1-vidb-00001"],
        ["id1-vidb-00001", "id2-vidc-00001"],
    )
    assert folder.data["text"] == {"id1-vidb-00001": "Hello, world"}
    assert folder.data["utt2session"]["id1-vid_a-00001"] == "id1-vid_a"
    noise_wav(tmp_path / "vox/id1/vid_a/00001.wav")
    with pytest.raises(InputError, match="would both be"):
        Folder(tmp_path / "vox")


@pytest.fixture(scope="module")
def ldc(tmp_path_factory):
    return write_miniature_sre(tmp_path_factory.mktemp("ldc"))


def test_the_miniature_sre_tree_reaches_a_report(ldc, tmp_path):
    printed = run_recipe("sre_phone_units", *ldc, "--work-dir", tmp_path)
    assert "dropped from sre06: 1" in printed
    assert float(systems(tmp_path)["top5"]["eer"]) < 25
    dev, background = read_tables(tmp_path / "data/dev"), read_tables(tmp_path / "data/background")
    assert f"sre{SHARED_SPEAKER}" not in dev.speakers
    assert FOREIGN_CALL not in dev["utt2session"].values()
    assert {"fisher100f", "fisher100m", "swb11", "swb22", "swb32"} <= set(background.speakers)
    check_kaldi_rules(tmp_path / "data/background")


@pytest.mark.parametrize(("years", "sides"), [(("sre04", "sre05"), 1), (("sre05", "sre08"), 8)])
def test_official_trials(ldc, tmp_path, years, sides):
    options = [
        "--dev",
        years[0],
        "--eval",
        years[1],
        "--trial-lists",
        "official",
        "--official-sides",
        sides,
    ]
    run_script("local/prepare_sre.py", *options, ldc[3], tmp_path)
    for name in ("dev", "eval"):
        data = read_tables(tmp_path / name)
        assert (len(data.trials), data.trials.is_target.sum()) == (18, 6)
        assert {
            len(own.split()) for own in read_table(tmp_path / name / "model2sides").values()
        } == {min(sides, 2)}


def test_a_background_can_be_split_from_the_dev_year(ldc, tmp_path):
    run_script("local/prepare_sre.py", "--background", "split", "--dev", "sre05", ldc[3], tmp_path)
    assert sorted(read_tables(tmp_path / "background")["spk2gender"].values()) == ["f", "m"]
    assert len(read_tables(tmp_path / "dev").speakers) == 4


def tar_of(name):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = 5000
        archive.addfile(member, io.BytesIO(b"x" * 5000))
    return buffer.getvalue()


@pytest.fixture
def server():
    """Serves `content` on loopback, and breaks off any request for the whole of it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "=0-").split("=")[1][:-1])
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", len(own.content) - start)
            self.end_headers()
            self.wfile.write(own.content[start : None if start else 3000])

    own = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=own.serve_forever, daemon=True).start()
    yield own
    own.shutdown()
    own.server_close()


@pytest.mark.parametrize(
    ("name", "is_intact", "problem"),
    [("a/b", True, ""), ("a/b", False, "damaged"), ("../out", True, "safely")],
)
def test_a_download_resumes_is_checked_and_stays_in_its_folder(
    server, tmp_path, name, is_intact, problem
):
    server.content = tar_of(name)
    arguments = (
        f"http://127.0.0.1:{server.server_port}/a.tar",
        hashlib.md5(server.content * is_intact).hexdigest(),
        tmp_path / "in",
    )
    with pytest.raises(InputError, match="resumes"):
        fetch_and_unpack(*arguments)
    if problem:
        with pytest.raises(InputError, match=problem):
            fetch_and_unpack(*arguments)
    else:
        fetch_and_unpack(*arguments)
    assert (tmp_path / "in" / name).exists() == (not problem)
