"""Forced alignment and recognition. Times are in frames of 10 ms, from the start of the audio."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.aligner.transcripts import guess_phones, spoken_words
from spkrsel.arrays import FloatArray
from spkrsel.errors import InputError
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.ctm import SILENCE
from spkrsel.options import option
from spkrsel.units.phones import normalise_words

Span = tuple[int, int, str]
# Phone alignment needs memory in frames x states, and recognition slows down on long audio.
PIECE_FRAMES = 4000
_PAUSE_FRAMES = 20


class NotAligned(Exception):
    """Why one utterance has no alignment."""


@dataclass(frozen=True)
class AlignerOptions:
    language: str = option("en", "language in which numerals are spelt out")
    frame_step: int = option(2, "search all Gaussians once in this many frames", least=1, most=4)


def quiet_cuts(samples: FloatArray, hop: int) -> list[int]:
    """The frame at which each piece starts: the quietest place in the later half of the last."""
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    cuts = [0]
    while len(frames) - cuts[-1] > PIECE_FRAMES:
        first = cuts[-1] + PIECE_FRAMES // 2
        energy = frames[first : cuts[-1] + PIECE_FRAMES].var(axis=1)
        quietest = np.convolve(energy, np.ones(_PAUSE_FRAMES), "valid").argmin()
        cuts.append(first + int(quietest) + _PAUSE_FRAMES // 2)
    return cuts


def search(decoder: Any, samples: FloatArray) -> None:
    decoder.start_utt()
    decoder.process_raw(
        np.clip(samples.round(), -32768, 32767).astype(np.int16).tobytes(), full_utt=True
    )
    decoder.end_utt()


def _found(decoder: Any, first: int = 0) -> list[Span]:
    return [(first + s.start_frame, first + s.end_frame + 1, s.word) for s in decoder.seg() or ()]


def _speech(spans: list[Span]) -> list[Span]:
    words = normalise_words([span[2] for span in spans])
    return [
        span
        for span, word in zip(spans, words, strict=True)
        if word != SILENCE and word != "(NULL)"
    ]


class Sphinx:
    """The bundled US English models, or a folder with another language's acoustic model."""

    def __init__(
        self, options: AlignerOptions, model: Path | None = None, dictionary: Path | None = None
    ) -> None:
        self.options, self.is_english = options, model is None
        self._files = {
            name: str(path) for name, path in (("hmm", model), ("dict", dictionary)) if path
        }
        if model and not dictionary:
            raise InputError(f"The acoustic model {model} needs its dictionary too.")

    def _decoder(self, **settings: Any) -> Any:
        import pocketsphinx

        try:
            return pocketsphinx.Decoder(
                **{
                    "bestpath": False,
                    "loglevel": "FATAL",
                    "ds": self.options.frame_step,
                    **self._files,
                    **settings,
                }
            )
        except RuntimeError:
            raise InputError(
                f"PocketSphinx cannot load {' with '.join(self._files.values())}."
            ) from None

    @cached_property
    def _aligner(self) -> Any:
        return self._decoder(lm=None)

    @cached_property
    def _patient_aligner(self) -> Any:
        return self._decoder(lm=None, ds=1, beam=1e-120, pbeam=1e-120, wbeam=1e-100)

    @cached_property
    def _word_recogniser(self) -> Any:
        return self._decoder(
            fwdflat=False, beam=1e-40, wbeam=1e-22, pbeam=1e-40, maxhmmpf=3000, maxwpf=10
        )

    @cached_property
    def _phone_recogniser(self) -> Any:
        from spkrsel.lattices.decoder import DecoderOptions, phone_decoder

        return phone_decoder(DecoderOptions(frame_step=self.options.frame_step))

    @cached_property
    def rate(self) -> int:
        return 16000 if self.is_english else int(self._aligner.config["samprate"])

    def pronounce(self, word: str) -> str | None:
        """The word's phones, from the dictionary or else by a guess."""
        lookup = self._aligner.lookup_word
        return lookup(word) or guess_phones(word, lookup, self.is_english)

    def knows(self, word: str) -> bool:
        return bool(self._aligner.lookup_word(word))

    def _align_words(self, samples: FloatArray, words: list[str]) -> Any:
        """The decoder that got through all the words."""
        for name in ("_aligner", "_patient_aligner"):
            decoder = getattr(self, name)
            decoder.reinit_feat()  # or the noise of the last utterance would affect this one
            for word in words:
                if not decoder.lookup_word(word):
                    if not (phones := self.pronounce(word)):
                        raise NotAligned(f"no pronunciation for '{word}'")
                    decoder.add_word(word, phones, False)
            decoder.set_align_text(" ".join(words))
            search(decoder, samples)
            if len(_speech(_found(decoder))) == len(words):
                return decoder
        raise NotAligned("the audio does not fit the transcript")

    def _align_piece(
        self, samples: FloatArray, words: list[str], first: int
    ) -> dict[str, list[Span]]:
        decoder = self._align_words(samples, words)
        try:
            decoder.set_alignment()
            search(decoder, samples)
        except RuntimeError:
            raise NotAligned("its words were found, but not their phones") from None
        found = decoder.get_alignment()
        levels = {"words": found.words(), "phones": found.phones()}
        return {
            kind: [(first + e.start, first + e.start + e.duration, e.name) for e in own]
            for kind, own in levels.items()
        }

    def align(self, samples: FloatArray, text: str) -> dict[str, list[Span]]:
        """Words and phones. Long audio is cut between words, at its longest pauses."""
        try:
            words = spoken_words(text, self.options.language)
        except NotImplementedError:
            raise InputError(
                f"Numerals cannot be spelt out in --language {self.options.language}."
            ) from None
        hop = self.rate // FRAMES_PER_SECOND
        if not words or len(samples) < 3 * hop * len(words):
            raise NotAligned(
                "the audio is too short for the transcript"
                if words
                else "the transcript has no words"
            )
        cuts = [(0, 0)]
        if len(samples) > PIECE_FRAMES * hop:
            starts, ends = np.array(
                [span[:2] for span in _speech(_found(self._align_words(samples, words)))]
            ).T
            while len(samples) // hop - cuts[-1][0] > PIECE_FRAMES and cuts[-1][1] + 1 < len(words):
                last = max(
                    int(np.searchsorted(ends, cuts[-1][0] + PIECE_FRAMES // 2)), cuts[-1][1] + 2
                )
                choices = np.arange(max(cuts[-1][1] + 1, last - 20), min(last, len(words)))
                word = int(choices[np.argmax(starts[choices] - ends[choices - 1])])
                cuts.append((int(starts[word] + ends[word - 1]) // 2, word))
        pieces = [
            self._align_piece(samples[first * hop : last * hop], words[start:end], first)
            for (first, start), (last, end) in pairwise([*cuts, (len(samples), len(words))])
        ]
        return {
            kind: [span for piece in pieces for span in piece[kind]] for kind in ("words", "phones")
        }

    def recognise(self, samples: FloatArray, kind: str) -> list[Span]:
        """Phones or words, with no transcript."""
        if not self.is_english:
            raise InputError(
                "Only English is recognised without a transcript. Give a text file, or CTMs."
            )
        decoder = self._phone_recogniser if kind == "phones" else self._word_recogniser
        hop, spans = self.rate // FRAMES_PER_SECOND, []
        decoder.reinit_feat()
        for first, last in pairwise([*quiet_cuts(samples, hop), len(samples)]):
            if np.abs(piece := samples[first * hop : last * hop]).max(initial=0) >= 1:
                search(decoder, piece)
                spans += _found(decoder, first)
        if not _speech(spans):
            raise NotAligned("no speech was recognised")
        return spans
