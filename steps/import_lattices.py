#!/usr/bin/env python3
"""Store a data dir's part of your own phone lattices: HTK SLF or Kaldi text, gzipped or not."""

from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.arrays import batches
from spkrsel.data.datadir import read_tables
from spkrsel.errors import InputError, some
from spkrsel.lattices.given import GivenOptions, checked, lattice_files, plain_names, read_given
from spkrsel.pipeline.fingerprint import only, tree
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.lattices import write_lattices

TABLES = ("utt2spk", "utt2original", "utt2dur")
BATCH_BYTES = 20 << 20


def main(
    run: Run,
    lattices: Annotated[Path, Input("file or folder of lattices", tree)],
    data: Annotated[Path, Input("data dir", only(*TABLES))],
    options: GivenOptions,
) -> None:
    tables = read_tables(data, TABLES)
    ids = {u: u for u in tables.utterances} | {old: u for u, old in tables["utt2original"].items()}
    files = lattice_files(lattices.absolute())
    sizes = np.array([file.stat().st_size for file in files])
    tasks = [[files[number] for number in batch] for batch in batches(sizes, BATCH_BYTES)]
    results = run.map("Reading lattices", partial(read_given, options, ids), tasks)
    missing, tokens, others = set(tables.utterances), set[str](), []
    for found, unmatched in results:
        missing -= {item.packed.utterance for item in found}
        tokens.update(*(item.packed.phones for item in found))
        others += unmatched
    if missing:
        gap = f"{len(missing)} utterances of {data.name} have no lattice: {some(sorted(missing))}."
        if len(missing) > options.max_missing * len(tables.utterances):
            seen = f" Ids that match none of its utterances include {some(others[:3])}."
            raise InputError(f"{lattices}: {gap}{seen if others else ''} See --max-missing.")
        run.say(f"  {gap}")
    names = plain_names(sorted(tokens), lattices)
    packed = checked((item for found, _ in results for item in found), tables)
    renamed = (item._replace(phones=tuple(names[p] for p in item.phones)) for item in packed)
    write_lattices(run.out, renamed, "The phone lattices came with the data.")


if __name__ == "__main__":
    run_step(main)
