"""Alignments for a whole data dir: its own where it has them, and otherwise made."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from spkrsel.aligner.sphinx import NotAligned, Sphinx
from spkrsel.arrays import FloatArray
from spkrsel.data.alignments import join_kinds
from spkrsel.data.clips import Clip, clip_batches, read_clips
from spkrsel.data.datadir import DataDir
from spkrsel.errors import InputError
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.ctm import Ctm, Interval
from spkrsel.pipeline.jobs import Jobs

_BATCH_SECONDS = 900


@dataclass
class Aligned:
    """`failed` gives the reason for each utterance without an alignment."""

    ctms: dict[str, Ctm]
    failed: dict[str, str] = field(default_factory=dict)
    origins: list[str] = field(default_factory=list)


def align_samples(
    sphinx: Sphinx, name: str, samples: FloatArray, text: str, kinds: Sequence[str]
) -> dict[str, list[Interval]]:
    """Forced alignment if there is a text, which gives both kinds; else recognition of `kinds`."""
    found = (
        sphinx.align(samples, text)
        if text
        else {kind: sphinx.recognise(samples, kind) for kind in kinds}
    )
    return {
        kind: [
            (name, start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND, token)
            for start, end, token in spans
        ]
        for kind, spans in found.items()
    }


def _align_batch(
    make_sphinx: Callable[[], Sphinx], kinds: Sequence[str], batch: list[tuple[Clip, str]]
) -> Aligned:
    sphinx = make_sphinx()  # decoders cannot be sent to a job
    intervals: dict[str, list[Interval]] = {"phones": [], "words": []}
    failed = {}
    for (clip, text), samples in zip(
        batch, read_clips((clip for clip, _ in batch), sphinx.rate), strict=True
    ):
        try:
            for kind, own in align_samples(sphinx, clip.utterance, samples, text, kinds).items():
                intervals[kind] += own
        except NotAligned as reason:
            failed[clip.utterance] = str(reason)
    return Aligned({kind: Ctm.of(own) for kind, own in intervals.items()}, failed)


def _transcripts(data: DataDir) -> dict[str, str]:
    """The text file, or else the words of another recogniser's CTM."""
    words: dict[str, list[str]] = {}
    if "words" in data.ctms:
        ctm = data.ctms["words"].speech().in_order()
        for utterance, word in zip(ctm.ids.tolist(), ctm.tokens.tolist(), strict=True):
            words.setdefault(utterance, []).append(word)
    return {u: " ".join(own) for u, own in words.items()} | {
        u: text for u, text in data["text"].items() if text
    }


def align_data(
    jobs: Jobs, data: DataDir, make_sphinx: Callable[[], Sphinx], kinds: Sequence[str]
) -> Aligned:
    aligned = Aligned(
        dict(data.ctms),
        origins=[f"The {kind} came with the data." for kind in kinds if kind in data.ctms],
    )
    for kind in set(kinds) & data.ctms.keys():
        lacking = data["utt2spk"].keys() - set(data.ctms[kind].ids.names)
        aligned.failed |= dict.fromkeys(lacking, f"it is not in the given CTM of {kind}")
    missing = [kind for kind in kinds if kind not in data.ctms]
    if not missing:
        return aligned
    if not data["wav.scp"]:
        raise InputError(f"{data.name} has neither {missing[0]}.ctm nor the audio to make it from.")
    texts = _transcripts(data)
    batches = [
        [(c, texts.get(c.utterance, "")) for side in batch for c in side]
        for batch in clip_batches(data, _BATCH_SECONDS)
    ]
    parts = list(jobs.map("Aligning", partial(_align_batch, make_sphinx, missing), batches))
    made = join_kinds([part.ctms for part in parts])
    has_all_words = len(texts) == len(data["utt2spk"]) or "words" in missing
    aligned.ctms = {
        kind: ctm for kind, ctm in made.items() if kind != "words" or has_all_words
    } | data.ctms
    aligned.failed |= {
        utterance: reason for part in parts for utterance, reason in part.failed.items()
    }
    ways = Counter(
        "force-aligned to the transcripts" if u in texts else "recognised with no transcript"
        for u in data["utt2spk"]
    )
    aligned.origins.append(
        f"The {' and '.join(missing)} are model-labelled: {', or '.join(ways)}, by PocketSphinx."
    )
    return aligned
