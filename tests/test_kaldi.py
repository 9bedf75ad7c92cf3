"""Against Kaldi's own programs."""

import re

import numpy as np
import pytest
from builders import noise_wav
from support import run, run_script, stored_features, write_files

from spkrsel.evaluation.metrics import eer
from spkrsel.features.mfcc import MfccOptions, add_deltas, mfcc
from spkrsel.formats.archive import ArchiveWriter, read_archive, read_entry
from spkrsel.formats.audio import Source, read_audio
from spkrsel.formats.text import read_table
from spkrsel.models.gmm import Gmm, refine

pytestmark = pytest.mark.kaldi


@pytest.mark.parametrize(("rate", "ceps", "order"), [(8000, 20, 1), (16000, 13, 2)])
def test_mfccs_and_deltas_agree(small_corpus, tmp_path, rate, ceps, order):
    wav = (
        next((small_corpus / "wav").iterdir())
        if rate == 8000
        else noise_wav(tmp_path / "a.wav", 3, rate)
    )
    write_files(tmp_path, wav__scp=f"u {wav}\n")
    options = [
        "--dither=0",
        "--use-energy=false",
        f"--sample-frequency={rate}",
        f"--num-ceps={ceps}",
    ]
    run("compute-mfcc-feats", *options, "scp:wav.scp", "ark:plain.ark", cwd=tmp_path)
    run("add-deltas", f"--delta-order={order}", "ark:plain.ark", "ark:kaldi.ark", cwd=tmp_path)
    ours = add_deltas(mfcc(read_audio(Source(str(wav)), rate), MfccOptions(rate, ceps)), order)
    assert np.abs(ours - dict(read_archive(tmp_path / "kaldi.ark"))["u"]).max() < 1e-3


def test_an_em_step_agrees(tmp_path):
    rng = np.random.default_rng(0)
    frames = rng.normal(0, 2, (4000, 5)).astype(np.float32)
    start = Gmm(np.full(4, 0.25), rng.normal(size=(4, 5)), rng.uniform(1, 3, (4, 5)))
    with ArchiveWriter(tmp_path, "feats") as archive:
        archive.write("u", frames)
    parts = {
        "WEIGHTS": start.weights[None],
        "MEANS_INVVARS": start.means / start.variances,
        "INV_VARS": 1 / start.variances,
    }
    text = " ".join(
        f"<{name}> [ " + "\n".join(" ".join(map(str, row)) for row in rows) + " ]\n"
        for name, rows in parts.items()
    )
    write_files(tmp_path, start=f"<DiagGMM> {text} </DiagGMM>\n")
    run("gmm-global-acc-stats", "start", "scp:feats.scp", "stats", cwd=tmp_path)
    run("gmm-global-est", "--binary=false", "start", "stats", "next", cwd=tmp_path)
    found = {
        n: np.array(v.split(), float)
        for n, v in re.findall(r"<(\w+)>\s+\[(.*?)\]", (tmp_path / "next").read_text(), re.S)
    }
    ours = refine(start, frames, 1)
    assert ours.weights == pytest.approx(found["WEIGHTS"], abs=1e-4)
    assert ours.means.ravel() == pytest.approx(found["MEANS_INVVARS"] / found["INV_VARS"], abs=1e-4)
    assert ours.variances.ravel() == pytest.approx(1 / found["INV_VARS"], abs=1e-3)


def test_each_reads_the_others_archives(small_corpus, tmp_path):
    run_script("steps/compute_features.py", small_corpus / "dev", tmp_path / "ours")
    ours = stored_features(tmp_path / "ours")
    run(
        "copy-feats",
        "--compress=true",
        "scp:ours/feats.scp",
        f"ark,scp:{tmp_path}/small.ark,small.scp",
        cwd=tmp_path,
    )
    run(
        "select-voiced-frames",
        "scp:ours/feats.scp",
        "scp:ours/vad.scp",
        "ark,t:voiced.ark",
        cwd=tmp_path,
    )
    speech = dict(read_archive(tmp_path / "ours/vad.ark"))
    for name, voiced in read_archive(tmp_path / "voiced.ark"):
        assert np.abs(voiced - ours[name][speech[name] > 0]).max() < 1e-3
    for name, entry in read_table(tmp_path / "small.scp").items():
        assert np.abs(read_entry(f"{entry}[10:51]") - ours[name][10:52]).max() < 2


def test_eers_agree_on_scores_without_ties():
    is_target = np.arange(20000) < 5000
    scores = np.random.default_rng(0).normal(size=20000) + 2 * is_target
    lines = "".join(
        f"{score} {'target' if own else 'nontarget'}\n"
        for score, own in zip(scores, is_target, strict=True)
    )
    assert eer(scores, is_target) == pytest.approx(
        float(re.match(r"[\d.]+", run("compute-eer", "-", input=lines))[0]), abs=0.03
    )
