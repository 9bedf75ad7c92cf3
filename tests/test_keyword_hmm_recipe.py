from functools import partial

import numpy as np
import pytest
from miniature_sre import write_miniature_sre
from support import read_tsv, run_recipe, run_script, systems, tables, write_files

from spkrsel.formats.ctm import read_ctm
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.keyword_hmm import HmmSystem, score_systems
from spkrsel.recognisers.keyword_sets import KeywordGroup, KeywordSets
from spkrsel.store.keywords import Keywords
from spkrsel.store.scores import UnitScores
from spkrsel.units.keywords import THESIS_LARGE

keyword_hmm = partial(run_recipe, "keyword_hmm")


@pytest.fixture(scope="module")
def work(tmp_path_factory, demo_run):
    work = tmp_path_factory.mktemp("keywords") / "work dir"
    keyword_hmm("--work-dir", work, "--share-with", demo_run, "--nj", 2)
    return work


def quick(folder):
    """Options for a run with a small baseline, one trial list and no lattices."""
    conf = write_files(folder / "conf", baseline_ubm__conf="--mixtures=4")
    return ["--work-dir", folder / "work", "--conf-dir", conf, "--enrol-sides=1", "--plhmm=false"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, work):
    """A run on four speakers a set, with keywords that are rare or never said."""
    folder = tmp_path_factory.mktemp("tiny")
    for name in ("background", "dev", "eval"):
        source, own = work / "exp/corpus" / name, folder / "own" / name
        run_script("utils/subset_data_dir.py", "--speakers", 4, source, own)
        (own / "spk2gender").unlink()
    write_files(folder, words="zebra\nuhhuh\nyou know\nsame\n")
    keyword_hmm(*quick(folder), "--data", folder / "own", "--keyword-list", folder / "words")
    return folder / "work"


def test_every_system_recognises_the_demo_speakers(work):
    rows = systems(work)
    for multi in ("", "_multi"):
        assert rows["all_speech" + multi]["speech_share"] == "1"
        for system in ("hmm", "svhmm", "plhmm", "gmm"):
            large, small = rows[system + multi], rows[f"{system}_small{multi}"]
            assert float(large["eer"]) < (45 if system == "plhmm" else 25)
            assert 0.05 < float(small["speech_share"]) < float(large["speech_share"]) < 0.3
    assert float(rows["hmm_multi"]["eer"]) < float(rows["hmm"]["eer"])
    assert rows["hmm_multi"]["trials"] != rows["hmm"]["trials"]


def test_the_report_has_every_keyword_for_every_system(work):
    keywords = Keywords.load(work / "exp/units/keywords").large
    rows = [row for row in read_tsv(work / "results/units.tsv") if row["set"] == "eval"]
    assert sorted(row["unit"] for row in rows) == sorted(keywords)
    for column in ("eer", "relevance", "instances", "eer_hmm", "eer_svhmm", "eer_plhmm_multi"):
        assert all(np.isfinite(float(row[column])) for row in rows)
    page = (work / "results/report.html").read_text()
    assert "synthetic" in page and "Does time order help?" in page and "nan" not in page.split()


def test_plain_keywords_combine_by_their_frames(tiny, tmp_path):
    exp = tiny / "exp"
    given = KeywordSets.load(
        tiny / "data", exp / "units/keywords", exp / "ubm/hmm", exp / "states/hmm"
    )
    names, sides = list(given.models.hmms), given.protocols["dev"].trial_side
    system = HmmSystem(KeywordGroup.of(given.models, names), 10)
    (combined,) = score_systems(Jobs(tmp_path, tmp_path), given, [("dev", system)])
    singles = UnitScores(exp / "scores/hmm/single/dev").matrix(names)
    frames = np.array([given.aligned["dev"].counts([name])[sides] for name in names])
    frames[np.isnan(singles)] = 0
    assert (frames == 0).any()
    expected = np.nansum(singles * frames, axis=0) / np.maximum(frames.sum(axis=0), 1)
    np.testing.assert_allclose(np.nan_to_num(combined), expected, atol=1e-3)


def test_a_second_run_does_nothing(work):
    before = tables(work)
    assert "done in" not in keyword_hmm("--work-dir", work)
    assert tables(work) == before


def test_scores_do_not_depend_on_the_job_count(work, tmp_path):
    inputs = [
        work / "data",
        *(work / "exp" / p for p in ("units/keywords", "ubm/hmm", "states/hmm")),
    ]
    run_script("steps/score_hmms.py", "--nj", 1, *inputs, tmp_path / "out")
    ours, theirs = (
        UnitScores(p / "combined/eval") for p in (tmp_path / "out", work / "exp/scores/hmm")
    )
    np.testing.assert_array_equal(ours.matrix(ours.names), theirs.matrix(ours.names))


def test_keywords_that_nobody_says_are_skipped_openly(tiny):
    rows = systems(tiny)
    assert rows["hmm"]["keywords"] == "2" and rows["svhmm_small"]["keywords"] == "1"
    assert all(np.isfinite(float(row["cllr"])) for row in rows.values())
    assert "ZEBRA was too rare to train" in (tiny / "results/report.html").read_text()


def test_a_list_of_words_that_nobody_says(work, tmp_path):
    write_files(tmp_path, words="zebra\n")
    inputs = work / "data", work / "exp/features", work / "exp/alignments"
    printed = run_script(
        "steps/make_keywords.py",
        "--list",
        tmp_path / "words",
        *inputs,
        tmp_path / "out",
        fails=True,
    )
    assert "no keyword (ZEBRA) occurs" in printed and "YOU" in printed


def test_conversation_gets_the_thesis_keywords(tmp_path):
    keyword_hmm(*write_miniature_sre(tmp_path / "ldc"), *quick(tmp_path))
    units = tmp_path / "work/exp/units/keywords"
    assert Keywords.load(units).large == THESIS_LARGE
    found = read_ctm(units / "eval/units.ctm").in_order()
    assert {"YOU_KNOW", "KNOW", "I_THINK"} <= set(found.tokens.names)
    assert (found.starts[1:] > found.ends[:-1] - 0.005)[np.diff(found.ids.codes) == 0].all()
    rows = systems(tmp_path / "work")
    assert float(rows["hmm"]["eer"]) < 30 and "plhmm" not in rows
