import shutil

import numpy as np
import pytest
import soundfile
from support import read_tsv, run_recipe, run_script, stored_features, systems, write_files

from spkrsel.data.datadir import SETS, DataDir, read_tables
from spkrsel.data.validate import per_side, read_data_dir
from spkrsel.evaluation.metrics import eer
from spkrsel.formats.archive import read_archive
from spkrsel.formats.ctm import read_ctm
from spkrsel.noise.conditions import CONDITIONS, condition_rows
from spkrsel.noise.simulate import SimulationOptions, within_cap

SELECTIONS = ("none", "kurtosis", "random", "snr", "nasality", "best")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("noise") / "work dir"
    run_recipe("rossi_noise", "--work-dir", work, "--nj", 1)
    return work


@pytest.fixture
def quick(tmp_path):
    confs = {"sweep__conf": "--shares=0.25\n--windows=10\n", "ubm__conf": "--mixtures=8\n"}
    return "--conf-dir", write_files(tmp_path / "conf", **confs), "--work-dir", tmp_path / "work"


def masks(folder):
    return {name: vad > 0 for name, vad in read_archive(folder / "vad.ark")}


def test_every_condition_has_every_selection_at_equal_data(work):
    rows = systems(work)
    assert list(rows) == [f"{c}_{s}" for c in CONDITIONS for s in SELECTIONS]
    for condition in CONDITIONS:
        (share,) = {rows[f"{condition}_{s}"]["speech_share"] for s in SELECTIONS[1:-1]}
        assert 0.6 < float(share) < 0.9
        assert rows[f"{condition}_none"]["speech_share"] == "1"
    row = rows["cond3_snr"]
    scores, trials = (np.loadtxt(work / row[file], str) for file in ("scores", "trials"))
    assert eer(scores[:, 2].astype(float), trials[:, 2] == "target") == pytest.approx(
        float(row["eer"]), abs=1e-3
    )


def test_mean_differences_follow_from_the_systems(work):
    rates = {name: float(row["eer"]) for name, row in systems(work).items()}
    rows = read_tsv(work / "results/selections.tsv")
    means = [row for row in rows if (row["set"], row["condition"]) == ("eval", "mean")]
    assert [row["selection"] for row in means] == list(SELECTIONS)
    assert float(means[0]["eer"]) < 40
    for row in means:
        expected = np.mean(
            [rates[f"{c}_{row['selection']}"] - rates[f"{c}_none"] for c in CONDITIONS]
        )
        assert float(row["less_none"]) == pytest.approx(expected, abs=1e-3)
        assert (
            float(row["less_none_low"]) <= float(row["less_none"]) <= float(row["less_none_high"])
        )


def test_half_of_the_tested_speakers_are_enrolled(work):
    data = read_data_dir(work / "exp/conditions/eval")
    speaker, session = per_side(data, "utt2spk"), per_side(data, "utt2session")
    for rows in condition_rows(data).values():
        trials = data.trials.select(rows)
        enrolled, tested = (
            {speaker[s] for s in own.names} for own in (trials.models, trials.sides)
        )
        assert (len(enrolled), len(tested)) == (4, 8)
        pairs = zip(trials.models.tolist(), trials.sides.tolist(), strict=True)
        assert all(session[model] != session[side] for model, side in pairs)
    background = read_tables(work / "exp/conditions/background")
    assert set(background["utt2setting"].values()) == set(data["utt2setting"].values())


def test_report_and_detector(work):
    report = (work / "results/report.html").read_text()
    assert "The conditions are simulated" in report
    assert report.count("<img") == 3
    rows = read_tsv(work / "results/detector.tsv")
    assert len(rows) == 10
    assert all(float(row["missed"]) < 10 and float(row["false_alarms"]) < 30 for row in rows)


def test_second_run_does_nothing(work):
    assert "done in" not in run_recipe("rossi_noise", "--work-dir", work)


def test_simulation_does_not_depend_on_the_job_count(work, tmp_path):
    run_script("steps/make_conditions.py", "--nj", 2, work / "data", tmp_path)
    files = sorted(path.relative_to(tmp_path) for path in tmp_path.glob("wav/*/*"))
    assert len(files) > 200
    assert all(
        (tmp_path / f).read_bytes() == (work / "exp/conditions" / f).read_bytes() for f in files
    )


def test_a_large_set_is_cut_to_whole_speakers():
    speakers = {f"s{n:02d}-{k}": f"s{n:02d}" for n in range(40) for k in range(2)}
    data = DataDir("large", {"utt2spk": speakers, "utt2dur": dict.fromkeys(speakers, "1800")})
    cut = within_cap(data, SimulationOptions(max_hours=12))
    assert (len(cut.speakers), len(cut.utterances)) == (12, 24)
    assert within_cap(data, SimulationOptions(max_hours=40)) is data


def test_runs_from_a_rossi_table(work, tmp_path, quick):
    lines = ["Audio;Speaker;Role;Channel;Environment"]
    for name in SETS:
        data = read_tables(work / "exp/conditions" / name)
        speakers = per_side(data, "utt2spk")
        for call, path in data["wav.scp"].items():
            session, role, channel, place = call.split("-")[-4:]
            if role == "background" or (
                (role == "enrol") == (session == "r0") and place != "roadside"
            ):
                lines.append(f"{path};{speakers[call]};{role};{channel};{place}")
    table = write_files(tmp_path, calls__csv="\r\n".join(lines)) / "calls.csv"
    printed = run_recipe("rossi_noise", "--corpus", "rossi", "--corpus-dir", table, *quick)
    assert "4 recorded conditions" in printed
    assert "Left out for lack of trials in dev or eval: cond5" in printed
    assert len(systems(tmp_path / "work")) == 4 * len(SELECTIONS)


def test_runs_from_a_tiny_data_dir_with_recorded_noise_and_a_silent_side(work, tmp_path, quick):
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    for name in SETS:
        data = read_tables(work / "data" / name)
        data["wav.scp"][data.utterances[0]] = tmp_path / "silent.wav"
        files = {
            file.replace(".", "__"): "".join(f"{u} {data[file][u]}\n" for u in data.utterances[:12])
            for file in ("wav.scp", "utt2spk", "utt2session")
        }
        write_files(tmp_path / "own" / name, **files)
    (tmp_path / "noise").mkdir()
    noise = np.random.default_rng(0).normal(size=4000) / 10
    soundfile.write(tmp_path / "noise/city.wav", noise, 8000)
    printed = run_recipe(
        "rossi_noise", "--data", tmp_path / "own", "--noise-dir", tmp_path / "noise", *quick
    )
    assert "roadside at 10 dB (city.wav)" in printed
    rows = systems(tmp_path / "work").values()
    assert len(rows) == 30
    assert np.isfinite([float(row[c]) for row in rows for c in ("eer", "cllr")]).all()


def test_the_step_repeats_the_recipes_best_selection(work, tmp_path):
    conf, data = work / "exp/models/selector/selector.conf", work / "exp/conditions/background"
    run_script("steps/select_speech.py", "--config", conf, data, tmp_path)
    recipe = read_ctm(work / "exp/units/main/background/units.ctm")
    recipe, own = (
        recipe.select(recipe.tokens.positions(["best"]) == 0),
        read_ctm(tmp_path / "units.ctm"),
    )
    np.testing.assert_array_equal([own.starts, own.ends], [recipe.starts, recipe.ends])
    kept = sum(mask.sum() for mask in masks(tmp_path).values())
    assert kept == round(100 * (own.ends - own.starts).sum())
    assert read_data_dir(tmp_path).utterances == read_tables(data).utterances


def test_the_step_takes_silent_clipped_and_short_recordings(work, tmp_path):
    speech = soundfile.read(next((work / "exp/corpus/wav").iterdir()))[0]
    sounds = {
        "silent": np.zeros(8000),
        "clipped": np.clip(50 * speech, -1, 1),
        "short": speech[4000:4900],
        "frameless": speech[:50],
    }
    for name, samples in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 8000)
    data = write_files(
        tmp_path / "data",
        wav__scp="".join(f"{name} {tmp_path}/{name}.wav\n" for name in sounds),
        utt2spk="".join(f"{name} {name}\n" for name in sounds),
    )
    printed = run_script("steps/select_speech.py", data, tmp_path / "out")
    assert "Warning" not in printed
    kept = masks(tmp_path / "out")
    assert [len(kept[name]) for name in ("silent", "short", "frameless")] == [98, 9, 0]
    assert kept["clipped"].any()
    assert not kept["silent"].any()
    for folder in ("features", "features/cues"):
        stored = stored_features(tmp_path / "out" / folder)
        assert all(np.isfinite(own).all() for own in stored.values())


def test_the_step_takes_features_and_speech_decisions_without_audio(work, tmp_path):
    given, data = work / "exp/features/background", write_files(tmp_path / "data")
    for file in (
        given / "feats.scp",
        given / "vad.scp",
        work / "exp/conditions/background/utt2spk",
    ):
        shutil.copy(file, data)
    run_script("steps/select_speech.py", data, tmp_path / "out")
    speech = masks(given)
    for name, kept in masks(tmp_path / "out").items():
        assert 0 < kept.sum() == (kept & speech[name]).sum() < speech[name].sum()
    printed = run_script(
        "steps/select_speech.py", "--method=snr", data, tmp_path / "snr", fails=True
    )
    assert "needs the audio" in printed
