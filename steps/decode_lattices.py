#!/usr/bin/env python3
"""Decode an open-loop phone lattice for each utterance, with PocketSphinx's US English model."""

from functools import partial
from itertools import chain

from spkrsel.data.clips import clip_batches, read_audio_tables
from spkrsel.lattices.decoder import DecoderOptions, decode_clips
from spkrsel.pipeline.inputs import AudioDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.lattices import write_lattices

BATCH_SECONDS = 600
ORIGIN = "The phone lattices were decoded by PocketSphinx, with its US English model."


def main(run: Run, data: AudioDir, options: DecoderOptions) -> None:
    tasks = [list(chain(*batch)) for batch in clip_batches(read_audio_tables(data), BATCH_SECONDS)]
    results = run.map("Decoding", partial(decode_clips, options), tasks)
    write_lattices(run.out, chain.from_iterable(results), ORIGIN)


if __name__ == "__main__":
    run_step(main)
