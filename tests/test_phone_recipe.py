import json
import shutil

import numpy as np
import pytest
from builders import copy_sets
from support import read_tsv, run_recipe, run_script, systems, write_files

from spkrsel.corpora.demo_voices import PLANTED
from spkrsel.formats.archive import read_entry
from spkrsel.formats.text import read_table
from spkrsel.recognisers.gmm_ubm import GmmOptions, score_frames
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.scores import UnitScores


def test_selection_finds_the_planted_phones(demo_run):
    rows = systems(demo_run)
    for name in ("top5", "best"):
        assert set(rows[name]["units"].split()[:5]) == set(PLANTED)
    assert (
        float(rows["top5"]["eer"])
        < float(rows["all_speech"]["eer"])
        < float(rows["random5"]["eer"])
    )
    assert float(rows["best"]["eer"]) < float(rows["random_best"]["eer"])
    ranking = [
        row["unit"] for row in read_tsv(demo_run / "results/units.tsv") if row["set"] == "eval"
    ]
    assert set(ranking[:5]) == set(PLANTED)


def test_results_have_the_fixed_columns_and_can_be_recomputed(demo_run):
    results = demo_run / "results"
    assert (results / "systems.tsv").read_text().split()[
        :11
    ] == "set system eer eer_low eer_high min_dcf cllr speech_share coverage scores trials".split()  # noqa: SIM905
    assert (results / "units.tsv").read_text().split()[
        :9
    ] == "set unit eer eer_low eer_high eer_all coverage frames relevance".split()  # noqa: SIM905
    for name in ("top5", "gmm_svm", "all_speech_multi"):
        row = systems(demo_run)[name]
        printed = run_script(
            "utils/compute_eer.py", demo_run / row["trials"], demo_run / row["scores"]
        ).splitlines()
        found = [float(line.split()[1].rstrip("%")) for line in printed]
        assert found == pytest.approx(
            [float(row[column]) for column in ("eer", "min_dcf", "cllr")], abs=1e-3
        )
    assert "This speech is synthetic" in (results / "report.html").read_text()
    assert (
        json.loads((results / "run.json").read_text())["steps"]["exp/features/dev"]["options"][
            "num_ceps"
        ]
        == 20
    )


def test_the_selected_data_keeps_the_reported_share(demo_run):
    def frames(folder):
        return sum(
            read_entry(entry).sum() for entry in read_table(demo_run / folder / "vad.scp").values()
        )

    share = frames("results/selected/eval") / frames("exp/features/eval")
    assert share == pytest.approx(float(systems(demo_run)["top5"]["speech_share"]), abs=1e-5)


def test_scores_over_jobs_equal_those_in_one_process(demo_run):
    exp = demo_run / "exp"
    given = ScoredSet.of_set(
        "dev", exp / "data_multi", exp / "features", exp / "units/main", exp / "ubm/main"
    )
    direct = score_frames(
        given.features, given.units.frames("N"), given.ubms["N"], given.protocol, GmmOptions()
    )
    assert UnitScores(exp / "scores/multi/dev")["N"] == pytest.approx(direct, abs=1e-5)


def test_a_second_run_does_nothing(demo_run):
    assert "done in" not in run_recipe("sre_phone_units", "--work-dir", demo_run, "--nj", 1)


def test_nothing_on_dev_depends_on_eval_and_rare_units_are_reported(small_corpus, tmp_path):
    own, work = copy_sets(small_corpus, tmp_path / "own"), tmp_path / "work"
    write_files(tmp_path, units="n, m\ns\nIY\naa\nr\nzh\n")
    for name in ("background", "dev", "eval"):
        (own / name / "words.ctm").unlink()
    conf = write_files(
        tmp_path / "conf",
        baseline_ubm__conf="mixtures = 8\n",
        selection__conf="--sizes=2\n--fusion=mean\n",
    )
    options = [
        "--data",
        own,
        "--work-dir",
        work,
        "--unit-list",
        tmp_path / "units",
        "--conf-dir",
        conf,
    ]
    assert "ZH is too rare to train" in run_recipe("sre_phone_units", *options)
    rows = {
        row["unit"]: row for row in read_tsv(work / "results/units.tsv") if row["set"] == "eval"
    }
    assert (rows["ZH"]["frames"], rows["ZH"]["eer"]) == ("0", "")
    assert (rows["AA"]["short"], rows["N"]["short"]) == ("1", "0")
    assert np.isfinite(float(rows["AA"]["eer_peers"]))

    before = systems(work, "dev")
    shutil.rmtree(own / "eval")
    run_script("utils/subset_data_dir.py", "--speakers", 5, small_corpus / "eval", own / "eval")
    (own / "eval/words.ctm").unlink()
    printed = run_recipe("sre_phone_units", *options)
    assert "exp/features/dev: up to date" in printed
    assert "exp/features/eval: done" in printed
    for row in (*before.values(), *(after := systems(work, "dev")).values()):
        row.pop("eval_eer_of_all_draws")
    assert after == before


@pytest.mark.speech
def test_librispeech_meets_its_reference_figures(speech, tmp_path):
    corpus = [
        "--corpus",
        "librispeech",
        "--corpus-dir",
        speech / "LibriSpeech",
        "--alignments",
        speech / "alignments",
    ]
    run_recipe("sre_phone_units", *corpus, "--work-dir", tmp_path)
    rates = {name: float(row["eer"]) for name, row in systems(tmp_path).items()}
    assert rates["all_speech"] <= 3.5
    assert rates["all_units"] <= 3.2
    assert rates["top5"] < rates["random5"]
    assert rates["best"] <= 0.8 * rates["all_speech"]
    assert float(systems(tmp_path)["calibrated"]["cllr"]) <= 0.2
    for row in read_tsv(tmp_path / "results/measures.tsv"):
        if row["measure"] == "relevance":
            assert float(row["correlation"]) <= -0.9
            assert float(row["correlation_from_dev"]) <= -0.85
    shutil.rmtree(tmp_path)
