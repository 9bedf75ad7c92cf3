import numpy as np
import pytest
from builders import small_protocol
from lattice_builders import as_kaldi, symbol_table
from miniature_sre import write_miniature_sre
from sklearn.svm import SVC
from support import read_tsv, run_recipe, run_script, systems, tables, write_files

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS, DataDir
from spkrsel.data.long_trials import LongOptions, long_protocol
from spkrsel.lattices.simulated import HABITS
from spkrsel.ngrams.habits import consistency
from spkrsel.ngrams.systems import Design, NgramOptions, Scorer
from spkrsel.ngrams.vectors import FILLED, SHRUNK, SMOOTHED, ZEROS, VectorOptions, Vocabulary
from spkrsel.store.counts import Counts, SideCounts, write_counts
from spkrsel.store.lattices import Lattices
from spkrsel.units.ngrams import as_spelt

RECIPE = "wc_phone_ngram"
SCALES = ["--acoustic-scales", "0.05,0.1"]
WORDS = ["A", "B", "C"]
QUICK = {"baseline_ubm__conf": "--mixtures=8\n", "words__conf": "--count=8\n--max-bigrams=3\n"}


def random_counts(folder, sides, seed=0, ngrams=60):
    """Returns the occurrences (sides, words) and the counts (sides, words, N-grams)."""
    rng = np.random.default_rng(seed)
    said = rng.poisson(2, (sides, len(WORDS))).astype(float)
    found = said[:, :, None] * rng.random((sides, len(WORDS), ngrams))
    rows = (
        SideCounts(n, (own > 0).sum(axis=1), own.nonzero()[1], own[own > 0])
        for n, own in zip(said, found, strict=True)
    )
    write_counts(folder, rows, WORDS, list("abcdefgh"))
    return said, found


def test_vectors_follow_their_formulas(tmp_path):
    said, found = random_counts(tmp_path, 30)
    counts, n = Counts(tmp_path), said[:, :, None]
    means = found.sum(axis=0) / n.sum(axis=0)
    vocabulary = Vocabulary.learn(counts, WORDS, VectorOptions(pooled_weight=0, limit=1e4))
    rates = found / np.maximum(n, 1)
    shrunk = (found - n * means) / (n + 30) / np.sqrt(means)
    shrunk /= np.sqrt((shrunk**2).sum(axis=(1, 2), keepdims=True) + 1e-30)
    filled = (np.where(n > 0, rates, means) - means) / np.sqrt(means)
    forms = {ZEROS: rates / np.sqrt(means), FILLED: filled, SHRUNK: shrunk, SMOOTHED: shrunk}
    for form, expected in forms.items():
        vectors = vocabulary.vectors(counts, form)
        assert vectors.toarray() == pytest.approx(expected.reshape(30, -1), abs=1e-5), form
        assert vectors.nnz <= np.count_nonzero(found)


def test_the_threshold_and_the_cap_keep_the_most_frequent_features(tmp_path):
    totals = random_counts(tmp_path, 30)[1].sum(axis=0)
    for options in (VectorOptions(max_features=90), VectorOptions(threshold=np.median(totals))):
        blocks = Vocabulary.learn(Counts(tmp_path), WORDS, options).blocks
        for block, own in zip(blocks, totals, strict=True):
            assert block.ngrams.tolist() == np.flatnonzero(own > np.median(totals)).tolist()


@pytest.mark.parametrize("ngrams", [10, 200])
def test_scores_equal_scikit_learns(tmp_path, ngrams):
    protocol = small_protocol(tmp_path / "data", speakers=4, enrol_sides=8)
    background = small_protocol(tmp_path / "other", speakers=4)
    for seed, name in enumerate(("background", "eval")):
        random_counts(tmp_path / name, 24, seed, ngrams)
    scorer = Scorer({"background": background, "eval": protocol}, NgramOptions(cohort=0))
    design = Design(tmp_path, WORDS, SMOOTHED)
    scores = scorer.scores(design, ["eval"])["eval"]
    negatives, vectors = (
        scorer.vocabulary(design).vectors(Counts(tmp_path / name), SMOOTHED).toarray()
        for name in ("background", "eval")
    )
    assert negatives.any(axis=1).all()
    for model, own in enumerate(protocol.enrolment):
        labels = [0] * len(negatives) + [1] * len(own)
        svm = SVC(kernel="linear", C=100, tol=1e-6).fit([*negatives, *vectors[own]], labels)
        rows = protocol.trial_model == model
        expected = svm.decision_function(vectors[protocol.trial_side[rows]])
        assert scores[rows] == pytest.approx(expected, abs=0.01)


def test_consistency_is_the_share_of_variance_between_speakers():
    rng, speaker = np.random.default_rng(0), np.repeat(np.arange(2000), 3)
    shares = np.array([0, 0.3, 0.9])
    rates = rng.normal(size=(2000, 3))[speaker] * np.sqrt(shares)
    rates += rng.normal(size=rates.shape) * np.sqrt(1 - shares)
    assert consistency(rates, speaker) == pytest.approx(shares, abs=0.04)


def test_remainders_enrol_but_are_never_tested():
    clips = {"a-1": 5, "a-2": 2, "b-1": 3, "b-2": 4}
    ids = [f"{session}-{n}" for session, count in clips.items() for n in range(count)]
    session = {name: name[:3] for name in ids}
    tables = {"utt2spk": {name: name[0] for name in ids}, "utt2dur": dict.fromkeys(ids, "40")}
    data = DataDir("clips", tables | {"utt2session": session})
    data = long_protocol(LongOptions(), data, "dev", CorpusInfo("clips", side_seconds=45))
    trials = data.trials
    targets = {
        trials.sides[row]: data["model2sides"][trials.models[row]]
        for row in np.flatnonzero(trials.is_target)
    }
    assert targets == {
        "a-1-s000": "a-2-rest",
        "b-1-s000": "b-2-rest b-2-s000",
        "b-2-s000": "b-1-s000",
    }
    assert sorted(trials.sides.names) == sorted(targets)


def test_words_are_found_however_they_are_spelled():
    assert as_spelt(["uhhuh", "the", "THE", "zzz"], {"THE": 9, "UH-HUH": 2}) == [
        "UH-HUH",
        "THE",
        "ZZZ",
    ]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ngrams")
    conf = write_files(folder / "conf", demo__conf="--speakers=10\n", **QUICK)
    run_recipe(RECIPE, "--work-dir", folder / "work dir", "--conf-dir", conf, *SCALES)
    return folder / "work dir"


def test_the_demo_finds_the_planted_habits(demo):
    rates = {name: float(row["eer"]) for name, row in systems(demo).items()}
    assert {"plain_1best", "gmm", "fused", "bigrams", "wc_score_level"} <= rates.keys()
    assert rates["wc_smoothed"] < 10
    assert rates["wc"] < rates["wc_1best"]
    habits = read_tsv(demo / "results/pronunciations.tsv")
    planted = [r for r in habits if set(r["phones"].split()) & set(HABITS.get(r["word"], ()))]
    assert len(planted) >= 5
    assert len(read_tsv(demo / "results/units.tsv")) == 2 * 8
    assert "Lattices beat the best path" in (demo / "results/report.html").read_text()


def test_own_data_and_kaldi_lattices_give_the_demos_tables_with_one_job(demo, tmp_path):
    given = tmp_path / "my lattices"
    for name in SETS:
        lattices = Lattices(demo / "exp/lattices" / name)
        text = "".join(as_kaldi(lattices[key], key) for key in lattices.numbers)
        write_files(given, phones__txt=symbol_table(lattices.phones), **{f"{name}__txt": text})
    options = ["--data", demo / "exp/corpus", "--lattices", given, "--work-dir", tmp_path / "work"]
    options += ["--conf-dir", demo.parent / "conf", "--nj", 1, *SCALES]
    run_recipe(RECIPE, *options)
    assert tables(tmp_path / "work") == tables(demo)
    assert "done in" not in run_recipe(RECIPE, *options)


def test_a_list_of_absent_words_is_refused(demo, tmp_path):
    listed = write_files(tmp_path, words="xylophone\n") / "words"
    inputs = demo / "data", demo / "exp/features", demo / "exp/alignments"
    printed = run_script(
        "steps/make_word_units.py", "--list", listed, *inputs, tmp_path / "out", fails=True
    )
    assert "none of the words (XYLOPHONE)" in printed


def test_the_miniature_sre_is_decoded_and_uses_the_papers_words(tmp_path):
    options = write_miniature_sre(tmp_path / "ldc", seconds=10)
    conf = write_files(
        tmp_path / "conf", decoder__conf="--frame-step=4\n--lattice-beam=1e-8\n", **QUICK
    )
    options += ["--conf-dir", conf, "--acoustic-scales", "0.1"]
    run_recipe(RECIPE, *options, "--work-dir", tmp_path / "work")
    words = {row["unit"] for row in read_tsv(tmp_path / "work/results/units.tsv")}
    assert "PEOPLE" in words
    assert "FATHER" not in words
    assert float(systems(tmp_path / "work")["plain"]["eer"]) < 50
