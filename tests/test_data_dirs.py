from itertools import product

import numpy as np
import pytest
from builders import copy_sets, edit_lines, noise_wav, small_protocol
from support import run_recipe, run_script, write_files

from spkrsel.data.datadir import SETS, read_tables
from spkrsel.data.protocol import Protocol
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError
from spkrsel.formats.text import read_table


def check_kaldi_rules(folder):
    """The rules of Kaldi's validate_data_dir.sh."""
    lines = {
        f.name: f.read_bytes().splitlines()
        for f in folder.iterdir()
        if f.is_file() and f.suffix in ("", ".scp") and f.name != "trials"
    }
    keys = {name: [line.split()[0] for line in own] for name, own in lines.items()}
    for name, own in keys.items():
        assert own == sorted(set(own)), name
    assert [
        b"%s %s" % (u, line.split()[0]) for line in lines["spk2utt"] for u in line.split()[1:]
    ] == lines["utt2spk"]
    recordings = sorted({line.split()[1] for line in lines.get("segments", [])}) or keys["utt2spk"]
    for name, own in keys.items():
        expected = (
            recordings
            if name.startswith(("wav", "reco2"))
            else keys["spk2utt" if name.startswith("spk2") else "utt2spk"]
        )
        assert name == "model2sides" or own == expected, name


def test_the_recipe_writes_valid_dirs(demo_run):
    for folder, name in product(("data", "results/selected"), SETS):
        check_kaldi_rules(demo_run / folder / name)


def replace_first(old, new):
    return lambda lines: [lines[0].replace(old, new), *lines[1:]]


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("dev/wav.scp", replace_first(".wav", ".gone"), ["dev/wav.scp:1", ".gone: No such file"]),
        ("dev/wav.scp", lambda lines: lines[1:], ["dev/wav.scp has no line for"]),
        ("dev/utt2spk", lambda lines: [*lines, lines[0]], ["dev/utt2spk:37: duplicate id"]),
        (
            "dev/phones.ctm",
            lambda lines: [*lines, "d0000-r0-00 1 30 1 N"],
            ["phones.ctm:", "ends at 31.00 s"],
        ),
        ("dev/phones.ctm", lambda lines: [f"x{line}" for line in lines], ["none of its ids"]),
        ("dev/trials", lambda _: ["a b target"], ["dev/trials:1", "1 of 1 trials match nothing"]),
        ("dev/trials", lambda _: ["d0000-r0 d0001-r0 target"], ["trials:1: marked target"]),
        ("dev/spk2gender", replace_first(" f", " x"), ["spk2gender:1: expected m or f"]),
        (
            "dev/utt2session",
            lambda lines: [f"{line.split()[0]} one" for line in lines],
            ["no target trials"],
        ),
        ("dev/utt2session", lambda _: [], ["--sessions recording"]),
    ],
)
def test_bad_input_stops_stage_0_with_its_cause(small_corpus, tmp_path, file, change, message):
    own = copy_sets(small_corpus, tmp_path / "own")
    (own / file).touch()
    edit_lines(own / file, change)
    printed = run_recipe(
        "sre_phone_units", "--data", own, "--work-dir", tmp_path / "work", fails=True
    )
    assert all(part in printed for part in message), printed
    assert "Stage 1" not in printed


def test_shared_or_too_few_speakers_are_refused(small_corpus, tmp_path):
    own = copy_sets(small_corpus, tmp_path / "own")
    assert "too few speakers: 6" in run_script(
        "local/prepare_data.py", own / "dev", tmp_path / "a", fails=True
    )
    for name in ("utt2spk", "spk2gender"):
        edit_lines(
            own / "eval" / name,
            lambda lines: [
                line.replace(" e0000", " d0000").replace("e0000 ", "d0000 ") for line in lines
            ],
        )
    assert "speaker d0000 is also in" in run_script(
        "local/prepare_data.py", own, tmp_path / "b", fails=True
    )


def test_the_users_dir_is_never_written_into(small_corpus, tmp_path):
    own = copy_sets(small_corpus, tmp_path / "data")
    assert "never modified" in run_recipe(
        "sre_phone_units", "--data", own, "--work-dir", tmp_path, fails=True
    )
    assert "did not write" in run_recipe(
        "sre_phone_units", "--data", small_corpus, "--work-dir", tmp_path, fails=True
    )
    assert (own / "dev/utt2spk").read_text() == (small_corpus / "dev/utt2spk").read_text()


@pytest.mark.parametrize(("scale", "message"), [(3, "3x too large"), (1 / 3, "3x too small")])
def test_a_wrong_frame_shift_is_recognised(small_corpus, tmp_path, scale, message):
    own = copy_sets(small_corpus, tmp_path) / "dev"
    edit_lines(
        own / "phones.ctm",
        lambda lines: [
            f"{u} 1 {float(s) * scale} {float(d) * scale} {t}"
            for u, _, s, d, t in map(str.split, lines)
        ],
    )
    with pytest.raises(InputError, match=message):
        read_data_dir(own)


def test_both_time_bases_and_integer_tokens_give_the_same_alignment(tmp_path):
    tables = {
        "wav__scp": "r x.sph\n",
        "reco2file_and_channel": "r call b\n",
        "utt2spk": "u s\nv s\n",
        "segments": "u r 1 2\nv r 5 -1\n",
    }
    forms = {
        "utterance": "u 1 0.1 0.2 AH1_B\nv 1 1 0.5 n_E\n",
        "file": "call B 1.1 0.2 ah\ncall A 1.1 0.2 S\ncall B 3 1 T\ncall B 6 0.5 N\n",
        "integer": "r 1 1.1 0.2 7\nr 1 6 0.5 12\n",
    }
    for name, text in forms.items():
        ctm = read_data_dir(
            write_files(tmp_path / name, **tables, phones__ctm=text, phones__txt="AH 7\nN 12\n")
        ).ctms["phones"]
        assert (ctm.ids.tolist(), ctm.tokens.tolist()) == (["u", "v"], ["AH", "N"])
        assert [*ctm.starts, *ctm.ends] == pytest.approx([0.1, 1, 0.3, 1.5])
    (tmp_path / "integer/phones.txt").unlink()
    with pytest.raises(InputError, match="integer tokens"):
        read_data_dir(tmp_path / "integer")
    ambiguous = tables | {"utt2spk": "r s\n", "segments": "r r 1 2\n"}
    with pytest.raises(InputError, match="could count from either"):
        read_data_dir(write_files(tmp_path / "both", **ambiguous, phones__ctm="r 1 1.1 0.2 N\n"))


def test_tools_keep_ctms_and_trials_in_step(demo_run, tmp_path):
    dev = demo_run / "data/dev"
    run_script("utils/split_data_dir.py", dev, 3, tmp_path / "parts")
    run_script(
        "utils/combine_data_dirs.py", *sorted((tmp_path / "parts").iterdir()), tmp_path / "whole"
    )
    for name in ("utt2spk", "wav.scp", "phones.ctm", "text"):
        assert (tmp_path / "whole" / name).read_text() == (dev / name).read_text()
    run_script("utils/subset_data_dir.py", "--gender", "Female", dev, tmp_path / "women")
    assert "8 speakers" in (printed := run_script("utils/validate_data_dir.py", tmp_path / "women"))
    assert "552 trials (48 target)" in printed
    assert "not empty" in run_script(
        "utils/subset_data_dir.py", "--speakers", 2, dev, tmp_path / "women", fails=True
    )

    edit_lines(tmp_path / "women/wav.scp", lambda lines: [lines[-1], *lines[:1:-1]])
    assert "Kept 46 of 48" in run_script("utils/fix_data_dir.py", tmp_path / "women")
    assert "506 trials" in run_script("utils/validate_data_dir.py", tmp_path / "women")
    assert "d0000-r0-00" not in (tmp_path / "women/phones.ctm").read_text()
    check_kaldi_rules(tmp_path / "women")


def test_ids_that_kaldi_cannot_sort_get_their_speaker_in_front(tmp_path):
    wav = noise_wav(tmp_path / "a.wav")
    own = write_files(
        tmp_path / "d",
        utt2spk="1_a 1\n13_a 13\n",
        wav__scp=f"1_a {wav}\n13_a {wav}\n",
        trials="1_a 13_a nontarget\n",
    )
    run_script("utils/fix_data_dir.py", own)
    check_kaldi_rules(own)
    assert read_table(own / "utt2side") == {"1-1_a": "1_a", "13-13_a": "13_a"}
    assert len(read_data_dir(own).trials) == 1


@pytest.mark.parametrize("enrol_sides", [1, 3])
def test_generated_trials_keep_sessions_and_genders_apart(tmp_path, enrol_sides):
    protocol = small_protocol(tmp_path, enrol_sides=enrol_sides)
    assert protocol.key.is_target.sum() == (12 * 6 * 4 if enrol_sides == 1 else 12 * 3 * 2)
    for model, side in zip(protocol.trial_model, protocol.trial_side, strict=True):
        own = protocol.enrolment[model]
        assert len(own) == enrol_sides
        assert protocol.session[side] not in protocol.session[own]
        assert protocol.gender[side] == protocol.gender[own[0]]


def test_trials_grow_with_the_sides_and_blocks_cover_them_once(tmp_path):
    protocol = small_protocol(tmp_path, speakers=400)
    assert len(protocol.trials) < 400 * len(protocol.sides)
    assert sum(len(b.models) * len(b.sides) for b in protocol.blocks) < 1.3 * len(protocol.trials)
    scores = protocol.score(lambda models, sides: models[:, None] * 4096.0 + sides)
    assert np.array_equal(scores, protocol.trial_model * 4096.0 + protocol.trial_side)
    assert (
        len(small_protocol(tmp_path / "capped", speakers=400, max_trials=50_000).trials) <= 50_000
    )


def test_one_dir_is_split_by_speaker_with_sessions_from_a_pattern(small_corpus, tmp_path):
    run_script(
        "utils/combine_data_dirs.py", *(small_corpus / name for name in SETS), tmp_path / "own"
    )
    for name in ("utt2session", "utt2side"):
        (tmp_path / "own" / name).unlink()
    options = ["--sessions", r"(r\d)-", "--side-seconds", 20, "--stop-stage", 0]
    run_recipe(
        "sre_phone_units", "--data", tmp_path / "own", *options, "--work-dir", tmp_path / "work"
    )
    assert [len(read_tables(tmp_path / "work/data" / name).speakers) for name in SETS] == [6, 6, 6]
    assert Protocol.read(tmp_path / "work/data/eval").key.is_target.sum() == 36
