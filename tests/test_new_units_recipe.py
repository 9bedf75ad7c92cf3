"""The new-unit recipe as users run it."""

import shutil
from collections import defaultdict

import numpy as np
import pytest
from miniature_sre import write_miniature_sre
from support import read_tsv, run_recipe, run_script, systems, tables, write_files

from spkrsel.arrays import seeded
from spkrsel.formats.archive import ArchiveWriter

WORDS = ["B AH T ER", "S IY N OW", "K AE M EY", "F UW L IY", "D AO G"]
PLANTED_WORD, PLANTED_FRAMES = 1, range(15, 25)
DIMS = 40


def write_planted_set(folder, name, speakers=10, words=30):
    """Features in which speakers differ only around the middle of S IY N OW.

    Returns the planted frames of each utterance.
    """
    lines, planted = defaultdict(list), defaultdict(set)
    folder.mkdir(parents=True)
    with (
        ArchiveWriter(folder, "feats", folder) as feats,
        ArchiveWriter(folder, "vad", folder) as vad,
    ):
        for speaker in (f"{name}{n}" for n in range(speakers)):
            voice = seeded(speaker).standard_normal(DIMS)
            for utterance in (f"{speaker}-{n}" for n in range(3)):
                rng, frames = seeded(utterance), []
                for word in rng.integers(len(WORDS), size=words):
                    for place, phone in enumerate(WORDS[word].split()):
                        length = rng.integers(8, 13)
                        lines["phones__ctm"].append(
                            f"{utterance} 1 {len(frames) / 100} {length / 100} {phone}"
                        )
                        for step in range(length):
                            frame = seeded(phone).standard_normal(DIMS) + rng.standard_normal(DIMS)
                            if (
                                word == PLANTED_WORD
                                and 10 * place + 10 * step // length in PLANTED_FRAMES
                            ):
                                frame += voice
                                planted[utterance].add(len(frames))
                            frames.append(frame)
                    frames += list(rng.standard_normal((10, DIMS)))
                feats.write(utterance, np.float32(frames))
                vad.write(utterance, np.ones(len(frames), bool))
                lines["utt2spk"].append(f"{utterance} {speaker}")
                lines["utt2session"].append(f"{utterance} {utterance}")
                lines["utt2dur"].append(f"{utterance} {len(frames) / 100}")
    write_files(folder, **{name: "\n".join(own) + "\n" for name, own in lines.items()})
    return planted


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The options of a finished run, its work dir, and the planted frames."""
    root, frames = tmp_path_factory.mktemp("planted"), {}
    for name in ("background", "dev", "eval"):
        frames |= write_planted_set(root / "my data" / name, name)
    conf = write_files(root / "conf", selection__conf="--sizes=2\n--fusion=mean\n")
    write_files(conf, ngrams__conf="--orders=4\n--counts=4\n")
    options = ("--data", root / "my data", "--conf-dir", conf, "--mixtures", "4", "--nj", "1")
    run_recipe("new_units", *options, "--work-dir", root / "work")
    return options, root / "work", frames


def frames_of(ctm, unit):
    found = set()
    for utterance, _, start, length, token in map(str.split, ctm.read_text().splitlines()):
        first = round(100 * float(start))
        if token == unit:
            found |= {(utterance, first + n) for n in range(round(100 * float(length)))}
    return found


def test_the_recipe_finds_a_planted_window(planted):
    _, work, frames = planted
    windows = read_tsv(work / "results/new_units.tsv")
    best = max(windows, key=lambda row: float(row["combined"]))
    assert best["ngram"] == "S_IY_N_OW" and best["main_pair"] == "IY N"
    assert (
        int(best["start"]) >= PLANTED_FRAMES[0] - 1 and int(best["end"]) <= PLANTED_FRAMES[-1] + 1
    )

    for ctm in ("exp/units/mapped/dev/units.ctm", "results/new_units.eval.ctm"):
        found = frames_of(work / ctm, best["unit"])
        assert np.mean([frame in frames[utterance] for utterance, frame in found]) > 0.8
    rates = {row["unit"]: float(row["eer"]) for row in read_tsv(work / "results/units.tsv")}
    assert rates[best["unit"]] < 2
    assert all(rates[row["unit"]] > 30 for row in windows if row is not best)


@pytest.mark.parametrize(("measure", "sign"), [("mi", 1), ("relevance", 1), ("eer", -1)])
def test_each_measure_points_at_the_planted_ngram(planted, measure, sign):
    rows = read_tsv(planted[1] / "results/candidates.tsv")
    assert list(rows[0])[:7] == ["ngram", "start", "end", "mi", "kurtosis", "relevance", "eer"]
    assert len(rows) == 4 * 195
    best = max(rows, key=lambda row: sign * float(row[measure]))
    assert best["ngram"] == "S_IY_N_OW"
    assert set(range(int(best["start"]), int(best["end"]) + 1)) & set(PLANTED_FRAMES)


def test_discovery_needs_no_eval_and_does_not_depend_on_the_job_count(planted, tmp_path):
    work = planted[1]
    inputs = ("data", "exp/features", "exp/alignments", "exp/units/ngrams")
    data, features, alignments, ngrams = (
        shutil.copytree(work / name, tmp_path / name, ignore=shutil.ignore_patterns("eval"))
        for name in inputs
    )
    found, mapped, spotter = (tmp_path / name for name in ("candidates", "mapped", "spotter"))
    run_script("steps/measure_windows.py", "--nj", 2, data, features, ngrams, found)
    run_script("steps/choose_windows.py", data, features, alignments, ngrams, found, mapped)
    run_script("steps/train_spotter.py", data, features, mapped, spotter)
    original = work / "exp/models/spotter/spotters.npz"
    assert (spotter / "spotters.npz").read_bytes() == original.read_bytes()

    by_eer = ("--choose-by", "eer", data, features, alignments, ngrams, found, mapped)
    printed = run_script("steps/choose_windows.py", *by_eer)
    rows = [row for row in read_tsv(found / "candidates.tsv") if row["ngram"] == "B_AH_T_ER"]
    best = min(float(row["eer"]) for row in rows)
    names = (f"B_AH_T_ER[{r['start']}-{r['end']}]" for r in rows if float(r["eer"]) == best)
    assert any(name in printed for name in names)


def test_too_few_repeats_are_explained(planted, tmp_path):
    exp = planted[1] / "exp"
    step = ("steps/choose_ngrams.py", exp / "features", exp / "alignments", tmp_path / "out")
    printed = run_script(*step, "--orders=4", "--counts=15", "--min-repeats=900", fails=True)
    assert "too few repeats" in printed and "needs 900 instances" in printed
    assert "in background and" in printed.split("has too few")[1]

    (tmp_path / "list").write_text("s iy n ow\nOW_B\n")
    assert "OW_B (0 in background and 0 in dev)" in run_script(*step, "--list", tmp_path / "list")
    assert (tmp_path / "out/ngrams.txt").read_text() == "S_IY_N_OW\n"


def test_discovery_by_gender_needs_genders(planted, tmp_path):
    work = planted[1]
    inputs = (work / "data", work / "exp/features", work / "exp/units/ngrams", tmp_path / "out")
    printed = run_script("steps/measure_windows.py", "--by-gender=true", *inputs, fails=True)
    assert "spk2gender" in printed


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo by gender, with fewer units than by default."""
    root = tmp_path_factory.mktemp("new_units")
    conf = write_files(
        root / "conf", ngrams__conf="--orders=5,4,2\n--counts=1,3,1\n", units__conf="--count=16\n"
    )
    options = ("--conf-dir", conf, "--by-gender", "true", "--mixtures", "4,8", "--nj", "1")
    run_recipe("new_units", *options, "--work-dir", root / "work dir")
    return options, root / "work dir"


def test_the_demo_ranks_and_fuses_new_units(demo):
    work = demo[1]
    units = [row for row in read_tsv(work / "results/units.tsv") if row["set"] == "eval"]
    new = {row["unit"] for row in units if row["kind"] != "phone"}
    assert len(new) == 5 and all("[f" in name and "[m" in name for name in new)
    assert [float(row["rank"]) for row in units] == sorted(float(row["rank"]) for row in units)

    rows = systems(work)
    for size in (5, 10, 15):
        old, mixed = (set(rows[f"top{size}{end}"]["units"].split()) for end in ("", "_new"))
        assert len(old) == len(mixed) == size and not old & new
    assert mixed & new and float(rows["top5_new"]["eer"]) < 10

    compared = read_tsv(work / "results/recognisers.tsv")
    assert len({(row["recogniser"], row["mixtures"], row["gender"]) for row in compared}) == 12
    for row in read_tsv(work / "results/new_units.tsv"):
        assert float(row["recall_dev"]) > 0.2 and 0.02 < float(row["share_dev"]) < 0.04
    page = (work / "results/report.html").read_text()
    assert "synthetic" in page and "for gender m" in page and " nan" not in page


def test_a_second_run_does_no_work(demo):
    options, work = demo
    before = tables(work)
    assert "done in" not in run_recipe("new_units", *options, "--work-dir", work)
    assert tables(work) == before


def test_units_are_found_in_audio_without_a_transcript(demo, tmp_path):
    work, audio = demo[1], tmp_path / "new audio"
    spotter = shutil.copytree(work / "exp/models/spotter", tmp_path / "moved")
    audio.mkdir()
    for name in ("wav.scp", "utt2spk", "utt2side"):
        shutil.copy(work / "data/eval" / name, audio)
    step = ("steps/find_units.py", audio, spotter, tmp_path / "found")
    assert "Add a spk2gender" in run_script(*step, fails=True)

    shutil.copy(work / "data/eval/spk2gender", audio)
    run_script(*step)
    expected = (work / "results/new_units.eval.ctm").read_text()
    assert expected and (tmp_path / "found/units.ctm").read_text() == expected


def test_a_spotter_refuses_other_features(demo, planted, tmp_path):
    inputs = (planted[1] / "data/dev", planted[1] / "exp/features/dev")
    spotter = demo[1] / "exp/models/spotter"
    printed = run_script("steps/spot_units.py", *inputs, spotter, tmp_path / "out", fails=True)
    assert "was trained on features with" in printed


def test_the_recipe_runs_on_telephone_discs_with_a_list_of_one(tmp_path):
    (tmp_path / "list").write_text("Y UW N OW\n")
    conf = write_files(tmp_path / "conf", units__conf="--count=3\n", selection__conf="--sizes=5\n")
    options = ("--ngram-list", tmp_path / "list", "--conf-dir", conf, "--choose-by", "relevance")
    options += ("--mixtures", "4", "--nj", "1", "--work-dir", tmp_path / "work")
    run_recipe("new_units", *write_miniature_sre(tmp_path / "ldc"), *options)
    rows = systems(tmp_path / "work")
    assert len(rows["top5"]["units"].split()) == 3
    assert "Y_UW_N_OW[" in rows["top5_new"]["units"]
