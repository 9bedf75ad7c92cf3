"""The demo corpus: synthetic speakers who say real words, with exact alignments."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from spkrsel.arrays import seeded
from spkrsel.corpora.demo_voices import HOP, PHONES, PLANTED, RATE, Voice
from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS, DataDir
from spkrsel.data.edit import combine
from spkrsel.formats.audio import wav_bytes
from spkrsel.formats.ctm import SILENCE, Ctm, Interval
from spkrsel.options import option
from spkrsel.pipeline.run import Run
from spkrsel.units.phones import phone_class

_ENTRIES = """
    THE DH AH; AND AE N D; YOU Y UW; KNOW N OW; I AY; THINK TH IH NG K; THAT DH AE T; WE W IY;
    SO S OW; PEOPLE P IY P AH L; BECAUSE B IH K AO Z; MEAN M IY N; HAVE HH AE V; WAS W AA Z;
    LIKE L AY K; FOR F AO R; SOMETHING S AH M TH IH NG; GO G OW; THEY DH EY; WELL W EH L;
    HER HH ER; REALLY R IH L IY; MAKE M EY K; SEE S IY; NOT N AA T; VERY V EH R IY; DO D UW;
    GET G EH T; FIRST F ER S T; BAD B AE D; SMALL S M AO L; USE Y UW Z; FATHER F AA DH ER;
    HAPPY HH AE P IY; GAVE G EY V; MY M AY; BOTH B OW TH; WORK W ER K; LONG L AO NG; SAME S EY M
"""
LEXICON = {entry.split()[0]: entry.split()[1:] for entry in _ENTRIES.split(";")}
_PHRASES = [*LEXICON, "YOU KNOW", "I THINK", "I MEAN", "AND THE"]
_UTTERANCE_SECONDS = 10


@dataclass(frozen=True)
class DemoOptions:
    speakers: int = option(16, "speakers in each set", least=4, most=5000)
    sessions_each: int = option(3, "recording sessions of each speaker", least=2, most=100)
    session_seconds: int = option(20, "length of a session, which is one side", least=10, most=600)


def _sentence(rng: np.random.Generator) -> list[tuple[str, list[str], list[int]]]:
    """Words, each with its phones and their frame counts. Pauses are words too."""
    weights = np.concatenate([1 / np.sqrt(np.arange(len(LEXICON)) + 4), [0.5, 0.4, 0.3, 0.3]])
    words = [(SILENCE, [SILENCE], [20])]
    frames = 20
    for phrase in rng.choice(_PHRASES, 20 * _UTTERANCE_SECONDS, p=weights / weights.sum()):
        for word in phrase.split():
            typical = [9 if phone_class(phone) == "vowel" else 7 for phone in LEXICON[word]]
            lengths = (typical + rng.integers(-2, 3, len(typical))).tolist()
            words.append((word, LEXICON[word], lengths))
            frames += sum(lengths)
        is_last = frames >= 100 * _UTTERANCE_SECONDS
        if is_last or rng.random() < 0.08:
            words.append((SILENCE, [SILENCE], [30]))
            frames += 30
        if is_last:
            break
    return words


def _speaker(options: DemoOptions, final: Path, out: Path, who: tuple[str, str]) -> DataDir:
    speaker, gender = who
    names = ("wav.scp", "utt2spk", "utt2session", "utt2side", "utt2dur", "text")
    data = DataDir("demo", {name: {} for name in names} | {"spk2gender": {speaker: gender}})
    intervals: dict[str, list[Interval]] = {"phones": [], "words": []}
    (out / "wav").mkdir()
    for session in (f"{speaker}-r{number}" for number in range(options.sessions_each)):
        voice = Voice.of(speaker, gender, session)
        for clip in range(options.session_seconds // _UTTERANCE_SECONDS):
            utterance = f"{session}-{clip:02d}"
            rng = seeded("utterance", utterance)
            words = _sentence(rng)
            phones = [phone for _, own, _ in words for phone in own]
            frames = np.array([count for _, _, counts in words for count in counts])
            spans = {
                "phones": (phones, frames),
                "words": ([w[0] for w in words], np.array([sum(w[2]) for w in words])),
            }
            for kind, (tokens, counts) in spans.items():
                ends = np.cumsum(counts) * HOP / RATE
                starts = ends - counts * HOP / RATE
                intervals[kind] += zip([utterance] * len(tokens), starts, ends, tokens, strict=True)
            samples = voice.say(np.array([PHONES.index(phone) for phone in phones]), frames, rng)
            file = f"wav/{utterance}.wav"
            (out / file).write_bytes(wav_bytes(samples, RATE))
            text = " ".join(word for word, _, _ in words if word != SILENCE)
            values = final / file, speaker, session, session, len(samples) / RATE, text
            for name, value in zip(names, values, strict=True):
                data[name][utterance] = str(value)
    data.ctms = {kind: Ctm.of(rows) for kind, rows in intervals.items()}
    return data


def make_demo(run: Run, options: DemoOptions) -> tuple[dict[str, DataDir], CorpusInfo]:
    """The audio goes into the output's folder wav."""
    everyone = [
        (f"{name[0]}{n:04d}", "fm"[n % 2]) for name in SETS for n in range(options.speakers)
    ]
    parts = run.build("Synthesising", partial(_speaker, options, run.final), everyone)
    sets = {
        name: combine(parts[number * options.speakers :][: options.speakers], f"demo/{name}")
        for number, name in enumerate(SETS)
    }
    info = CorpusInfo("the synthetic demo", synthetic=True)
    info.note(f"The speech is synthetic. Speaker differences are planted in {', '.join(PLANTED)}.")
    info.note("Each speaker has several recording sessions, each with its own channel.")
    return sets, info
