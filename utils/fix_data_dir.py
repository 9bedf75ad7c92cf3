#!/usr/bin/env python3
"""Sort a data dir in place, and drop repeated lines and incomplete utterances.

CTMs and trials are kept in step. The old files go to a new folder inside .backup/.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from spkrsel.data import alignments, edit
from spkrsel.data.datadir import read_tables, write_new_data_dir
from spkrsel.errors import exit_on_error, some


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    data = read_tables(folder, repeats=True)
    fixed = edit.subset(data, edit.complete_utterances(data))
    alignments.attach([fixed], alignments.read_own_ctms(folder))
    ordered = edit.in_kaldi_order(fixed)

    (folder / ".backup").mkdir(exist_ok=True)
    backup = Path(tempfile.mkdtemp(prefix="fix-", dir=folder / ".backup"))
    write_new_data_dir(backup / "new", ordered)
    for file in sorted((backup / "new").iterdir()):
        if (folder / file.name).exists():
            shutil.copy2(folder / file.name, backup)
        file.replace(folder / file.name)
    (backup / "new").rmdir()

    dropped = sorted(data["utt2spk"].keys() - fixed["utt2spk"].keys())
    print(f"Kept {len(fixed.utterances)} of {len(data.utterances)} utterances. Old files: {backup}")
    if dropped:
        print(f"Dropped as incomplete: {some(dropped, 20)}.")
    if lost := len(data.trials or ()) - len(fixed.trials or ()):
        print(f"Dropped {lost} trials whose model or side is not in the dir.")
    if ordered is not fixed:
        print("Utterance ids now start with their speaker, as Kaldi needs; see utt2original.")


if __name__ == "__main__":
    with exit_on_error():
        main()
