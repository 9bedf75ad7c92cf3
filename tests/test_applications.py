import json
import shutil
import sys

import numpy as np
import pytest
import soundfile
from builders import noise_wav
from support import open_in_browser, read_tsv, run, run_recipe, run_script, systems, write_files

from spkrsel.comparison.phrases import PhoneRatings
from spkrsel.comparison.recordings import Model, Recording
from spkrsel.corpora.demo_voices import PLANTED
from spkrsel.features.mfcc import MfccOptions, log_mel
from spkrsel.formats.archive import ArchiveWriter
from spkrsel.formats.audio import Source, read_audio
from spkrsel.formats.text import read_table


def spkrsel(*arguments, **options):
    return run(sys.executable, "-m", "spkrsel", *arguments, **options)


def files(work, side):
    return sorted((work / "exp/corpus/wav").glob(f"{side}-*.wav"))


def scores(path):
    return {
        tuple(line.split()[:2]): float(line.split()[2]) for line in path.read_text().splitlines()
    }


def test_compare_gives_the_recipes_score_in_parts_that_add_up(demo_run):
    model, recipe = Model(demo_run), scores(demo_run / systems(demo_run)["calibrated"]["scores"])
    lowest, highest = model.stored.calibration.bounds
    assert (lowest, highest) == pytest.approx((-np.log(16 * 3 + 1), np.log(2 * 28 + 1)))
    inside = [trial for trial, llr in recipe.items() if lowest + 0.1 < llr < highest - 0.1]
    for trial in [*inside[:3], min(recipe, key=recipe.get)]:
        a, b = (files(demo_run, side) for side in trial)
        result = model.compare(a, b)
        assert result.llr == pytest.approx(recipe[trial], abs=1e-3)
        assert sum(unit.llr for unit in result.units) == pytest.approx(result.llr)
        assert model.compare(b, a).llr == pytest.approx(result.llr, abs=1e-4)
    assert result.is_at_bound
    assert "support for two speakers" in result.meaning


def test_the_command_prints_json_and_writes_a_page(demo_run, tmp_path):
    a, b = files(demo_run, "e0000-r0")[0], files(demo_run, "e0000-r1")[0]
    result = json.loads(
        spkrsel("compare", "--model", demo_run, a, b, "--json", "--html", tmp_path / "a.html")
    )
    assert "16 dev speakers of the synthetic demo" in result["population"]
    assert f"{result['llr']:+.3f}" in (tmp_path / "a.html").read_text()
    assert "synthetic demo" in spkrsel(
        "compare", "--model", demo_run, a, noise_wav(tmp_path / "other.wav"), fails=True
    )


@pytest.mark.browser
def test_the_pages_buttons_play_their_instance(demo_run, tmp_path):
    a, b = files(demo_run, "e0000-r0")[0], files(demo_run, "e0000-r1")[0]
    spkrsel("compare", "--model", demo_run, a, b, "--html", tmp_path / "a.html")
    click = (
        "(play = (...what) => { window.played = what }, "
        "document.querySelector('button').click(), played)"
    )
    shown = open_in_browser(tmp_path / "a.html", tmp_path, click)
    assert (shown["errors"], shown["fetched"]) == ([], [])
    assert shown["result"] == [0, *Model(demo_run).compare(a, b).units[0].times[0][0]]


def test_too_little_speech_gets_no_answer(demo_run, tmp_path):
    folder = shutil.copytree(demo_run / "exp/models/comparer", tmp_path / "model")
    saved = json.loads((folder / "comparer.json").read_text())
    (folder / "comparer.json").write_text(json.dumps(saved | {"demo_audio": []}))
    whole = files(demo_run, "e0000-r0")[0]
    soundfile.write(tmp_path / "short.wav", soundfile.read(whole)[0][:12000], 8000)
    soundfile.write(tmp_path / "silent.wav", np.zeros(80000), 8000)
    for name in ("short.wav", "silent.wav"):
        result = Model(folder).compare(
            Recording(whole, alignment=demo_run / "data/eval/phones.ctm"), tmp_path / name
        )
        assert result.llr is None
        assert "needs 2 s of speech" in result.meaning


def test_a_new_data_dir_gets_the_recipes_scores(demo_run, tmp_path):
    run_script("steps/score_data.py", demo_run, demo_run / "data/eval", tmp_path)
    assert scores(tmp_path / "scores") == pytest.approx(
        scores(demo_run / systems(demo_run)["calibrated"]["scores"]), abs=1e-4
    )


def test_phrases_with_the_planted_sounds_rank_first(demo_run, tmp_path):
    write_files(tmp_path, phrases="rather loud\n\nMeek niece, 9 keys!\n=the\n")
    (tmp_path / "out.tsv").write_text(spkrsel("phrases", "--model", demo_run, tmp_path / "phrases"))
    rows = read_tsv(tmp_path / "out.tsv")
    assert [row["phrase"] for row in rows] == ["Meek niece, 9 keys!", "rather loud", "'=the"]
    assert rows[0]["carried_by"].split()[0] in PLANTED
    assert rows[1]["unmeasured"] == "AW"
    words = read_tsv(demo_run / "results/phrases.tsv")
    assert (
        np.corrcoef([[float(row[column]) for row in words] for column in ("predicted", "eer")])[
            0, 1
        ]
        < -0.5
    )


def test_repeats_of_a_phone_add_less_than_new_ones():
    ratings = PhoneRatings(
        {"N": 3.0, "S": 3.0, "M": 4.0}, dict.fromkeys("NSM", 0.125), 0.5, "made up"
    )
    both = ratings.rate_phones("", ["N", "M"])
    assert (both.separation, both.per_second, both.sounds) == (5, 10, {"M": 0.64, "N": 0.36})
    assert (
        3
        < ratings.rate_phones("", ["N", "N"]).separation
        < ratings.rate_phones("", ["N", "S"]).separation
    )


def test_an_outside_extractor_is_fed_and_read_back(demo_run, tmp_path):
    options = [
        "--backend",
        "embedding",
        "--extractor",
        "external",
        "--share-with",
        demo_run,
        "--work-dir",
        tmp_path / "work",
    ]
    assert "--embeddings ARK" in run_recipe("sre_phone_units", *options)
    with ArchiveWriter(tmp_path, "vectors") as archive:
        for scp in (tmp_path / "work/exp/embedding/external").glob("*/wav.scp"):
            for key, wav in read_table(scp).items():
                bands = log_mel(np.resize(read_audio(Source(wav), 8000), 4000), MfccOptions())
                archive.write(key, bands.mean(axis=0) - bands.mean())
    run_recipe("sre_phone_units", *options, "--embeddings", tmp_path / "vectors.ark")
    rows = systems(tmp_path / "work")
    assert float(rows["embedding_fused"]["eer"]) < float(rows["embedding"]["eer"])
    assert len(read_tsv(tmp_path / "work/results/embedding_units.tsv")) == 60
    shutil.rmtree(tmp_path / "work")


@pytest.mark.torch
@pytest.mark.speech
def test_resemblyzer_tells_real_speakers_apart(speech):
    from spkrsel.data.clips import Clip
    from spkrsel.embeddings.conditions import SidePlan
    from spkrsel.embeddings.resemblyzer import embed

    names = ["84-121123-0002", "84-121550-0000", "174-50561-0001"]
    paths = [
        next((speech / "LibriSpeech/dev-clean").joinpath(*name.split("-")[:2]).glob(f"{name}.*"))
        for name in names
    ]
    stretch = np.array([30]), np.array([780])
    plans = [
        SidePlan([Clip(n, Source(str(p)), 0, None, n)], np.array([780]), {n: stretch})
        for n, p in zip(names, paths, strict=True)
    ]
    first, again, other = embed(plans).values()
    assert first @ again > first @ other + 0.15
