#!/usr/bin/env python3
"""Write data dirs from lhotse manifests: cuts, or recordings and supervisions.

Manifests whose names say train, dev and test become the three sets; others are split by speaker.
"""

from spkrsel.corpora.lhotse_manifests import find_manifests, read_manifests
from spkrsel.data.corpus import CorpusInfo, CorpusOptions, read_alignments, write_corpus
from spkrsel.formats.ctm import Ctm
from spkrsel.pipeline.inputs import CorpusDir, GivenAlignments
from spkrsel.pipeline.step import Run, run_step


def main(
    run: Run, corpus: CorpusDir, options: CorpusOptions, alignments: GivenAlignments = None
) -> None:
    found = {name: read_manifests(files) for name, files in find_manifests(corpus).items()}
    kinds = {kind for _, ctms in found.values() for kind in ctms}
    own = {
        kind: Ctm.join([ctms[kind] for _, ctms in found.values() if kind in ctms])
        for kind in sorted(kinds)
    }
    sets = {name: data for name, (data, _) in found.items()}
    info = CorpusInfo(corpus.resolve().name)
    if not options.sessions and all(data["utt2session"] for data in sets.values()):
        info.note("Recording sessions come from the supervisions' custom field, session.")
    write_corpus(run, sets, info, options, read_alignments(alignments), own)


if __name__ == "__main__":
    run_step(main)
