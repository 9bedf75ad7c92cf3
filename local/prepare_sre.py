#!/usr/bin/env python3
"""Write data dirs from NIST SRE04 to SRE08, Fisher and Switchboard-2, as a site file locates them.

Its lines are NAME=PATH, for sre04, sre05, sre06, sre08, fisher, switchboard2 and speaker_list.
"""

from pathlib import Path
from typing import Annotated

from spkrsel.corpora.ldc import read_site, site_fingerprint
from spkrsel.corpora.sre import SreOptions, read_sre
from spkrsel.data.corpus import CorpusOptions, read_alignments, write_corpus
from spkrsel.pipeline.inputs import GivenAlignments
from spkrsel.pipeline.step import Input, Run, run_step


def main(
    run: Run,
    site: Annotated[Path, Input("the site file, or a folder with site.conf", site_fingerprint)],
    years: SreOptions,
    options: CorpusOptions,
    alignments: GivenAlignments = None,
) -> None:
    sets, info = read_sre(read_site(site), years)
    for note in info.notes:
        run.say(f"  {note}")
    write_corpus(run, sets, info, options, read_alignments(alignments))


if __name__ == "__main__":
    run_step(main)
