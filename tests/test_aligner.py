import numpy as np
import pocketsphinx
import pytest
import soxr
from builders import noise_wav
from support import run_script, write_files

from spkrsel.aligner.sphinx import AlignerOptions, Sphinx
from spkrsel.aligner.transcripts import guess_phones, spoken_words
from spkrsel.formats.audio import Source, read_audio
from spkrsel.formats.ctm import read_ctm
from spkrsel.formats.text import read_table


def test_written_text_becomes_spoken_words():
    text = "“O\u2019Neil” paid $1,250 [cough] on the 3rd, in 1984: well-known & 07!"
    expected = (
        "o'neil paid one thousand two hundred and fifty dollars on the third in nineteen eighty "
        "four well known and zero seven"
    )
    assert spoken_words(text) == expected.split()
    assert spoken_words("21 Äpfel", "de") == ["einundzwanzig", "äpfel"]


def test_unknown_words_are_spelt_from_known_pieces():
    lookup = {"quilt": "K W IH L T", "cafe": "K AE F EY"}.get
    assert guess_phones("quilter's", lookup) == "K W IH L T ER Z"
    assert guess_phones("café", lookup) == "K AE F EY"
    assert guess_phones("北京", lookup) is None
    assert guess_phones("quiltcafe", lookup, english=False) == "K W IH L T K AE F EY"


def test_failures_are_listed_and_many_stop_the_step(tmp_path):
    wav = noise_wav(tmp_path / "a.wav", 0.5)
    own = write_files(
        tmp_path / "own",
        wav__scp=f"a {wav}\nb {wav}\n",
        utt2spk="a s\nb s\n",
        text="a 北京\nb " + "word " * 40,
    )
    assert "2 of 2 utterances have no alignment" in run_script(
        "steps/align.py", own, tmp_path / "out", fails=True
    )
    run_script("steps/align.py", "--max-failed", 1, own, tmp_path / "out")
    assert read_table(tmp_path / "out/failed") == {
        "a": "no pronunciation for '北京'",
        "b": "the audio is too short for the transcript",
    }


def chapter(speech, count):
    """Utterances of one chapter end to end, their text, and each frame's reference phone."""
    folder = speech / "LibriSpeech/dev-clean/84/121550"
    texts = dict(list(read_table(folder / "84-121550.trans.txt").items())[:count])
    ctm = read_ctm(speech / "alignments/dev-clean.phones.ctm.gz")
    audio, frames = [], []
    for name in texts:
        samples, own = (
            read_audio(Source(str(next(folder.glob(f"{name}.*")))), 16000),
            ctm.of_ids([name]),
        )
        audio.append(samples[: len(samples) // 160 * 160])
        frames.append(
            labels(
                zip(
                    (own.starts * 100).round(),
                    (own.ends * 100).round(),
                    own.tokens.tolist(),
                    strict=True,
                ),
                len(samples) // 160,
            )
        )
    return np.concatenate(audio), " ".join(texts.values()), np.concatenate(frames)


def labels(spans, count):
    frames = np.full(count, "SIL", "U8")
    for start, end, phone in spans:
        frames[int(start) : int(end)] = phone
    return frames


def agreement(spans, reference):
    return np.mean((labels(spans, len(reference)) == reference)[reference != "SIL"])


@pytest.mark.speech
def test_five_minutes_of_telephone_band_speech_are_aligned(speech):
    samples, text, reference = chapter(speech, 36)
    assert len(reference) > 28000
    narrow = soxr.resample(soxr.resample(samples, 16000, 8000), 8000, 16000)
    assert agreement(Sphinx(AlignerOptions()).align(narrow, text)["phones"], reference) > 0.8


@pytest.mark.speech
def test_recognition_and_a_users_own_model(speech):
    samples, text, reference = chapter(speech, 2)
    sphinx = Sphinx(AlignerOptions())
    assert agreement(sphinx.recognise(samples, "phones"), reference) > 0.35
    heard = {word.upper() for _, _, word in sphinx.recognise(samples, "words")}
    assert len(heard & set(text.split())) > 0.4 * len(set(text.split()))
    files = (
        pocketsphinx.get_model_path(f"en-us/{name}") for name in ("en-us", "cmudict-en-us.dict")
    )
    assert (
        agreement(Sphinx(AlignerOptions(), *files).align(samples, text)["phones"], reference) > 0.85
    )
