#!/usr/bin/env python3
"""Calibrate the model behind `spkrsel compare` on dev, and score eval with it, also on short tests.

Give it the conf file that computed the features.
"""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from spkrsel.comparison.calibration import calibrate, has_enough, held_out
from spkrsel.comparison.evidence import trial_evidence
from spkrsel.comparison.model import Comparer
from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS, SETS, read_tables
from spkrsel.features.mfcc import MfccOptions
from spkrsel.features.vad import VadOptions
from spkrsel.options import option
from spkrsel.pipeline.fingerprint import file_digest
from spkrsel.pipeline.inputs import AudioDirs, ModelsDir, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.systems import System, write_systems

# Seconds of the model's and the test's recording; 0 is all of it. The first ones are reported.
REPORTED = {"calibrated": (0.0, 0.0), "calibrated_15s": (0.0, 15.0), "calibrated_5s": (0.0, 5.0)}
SHORT_ON_BOTH_SIDES = [(8.0, 8.0), (3.0, 3.0)]


@dataclass(frozen=True)
class ComparerOptions:
    kind: str = option("phones", "what the units are", choices=("phones", "words"))


def describe(corpus: CorpusInfo, dev: ScoredSet) -> str:
    protocol, key = dev.protocol, dev.protocol.key
    gender = np.empty(protocol.speaker.max() + 1, protocol.gender.dtype)
    gender[protocol.speaker] = protocol.gender
    same_gender = (gender[key.enrolled] == gender[key.tested]).all()
    pairs = "speakers of the same gender" if same_gender and protocol.gender[0] else "speakers"
    return (
        f"{len(set(protocol.speaker))} dev speakers of {corpus.name}, in {key.is_target.sum():,} "
        f"comparisons of one speaker and {(~key.is_target).sum():,} of two {pairs}"
    )


def demo_digests(data: Path) -> list[str]:
    tables = (read_tables(data / name, ("wav.scp",))["wav.scp"] for name in SETS)
    files = {Path(entry) for table in tables for entry in table.values()}
    # An empty list would let any audio through.
    return sorted(file_digest(file) for file in files if file.is_file()) or ["none"]


def main(
    run: Run,
    data: AudioDirs,
    features: SetsDir,
    units: SetsDir,
    ubms: ModelsDir,
    mfcc: MfccOptions,
    vad: VadOptions,
    options: ComparerOptions,
) -> None:
    sets = {name: ScoredSet.of_set(name, data, features, units, ubms) for name in SCORED_SETS}
    dev, corpus = sets["dev"], CorpusInfo.load(data)
    if not dev.features.settings.get("given"):
        dev.features.check_matches(asdict(mfcc) | {"dims": dev.features.dims}, Path("--config"))
    evidence = {
        "dev": trial_evidence(run, dev, [*REPORTED.values(), *SHORT_ON_BOTH_SIDES]),
        "eval": trial_evidence(run, sets["eval"], list(REPORTED.values())),
    }
    calibration = calibrate(evidence["dev"], dev.protocol)
    demo_audio = demo_digests(data) if corpus.synthetic else []
    Comparer(
        dev.ubms,
        calibration,
        mfcc,
        vad,
        dev.features.settings,
        options.kind,
        describe(corpus, dev),
        demo_audio,
    ).save(run.out)

    on_dev, systems = held_out(evidence["dev"], dev.protocol), []
    for number, name in enumerate(REPORTED):
        scores = {"dev": on_dev[number], "eval": calibration(evidence["eval"][number])}
        heard = {
            own: np.sum(evidence[own][number].seconds) / np.sum(evidence[own][0].seconds)
            for own in sets
        }
        shares = {own: float(heard[own] * sets[own].units.share(list(dev.ubms))) for own in sets}
        coverage = {own: float(has_enough(evidence[own][number]).mean()) for own in sets}
        systems.append(System(name, scores, shares, coverage))
    (run.out / "systems").mkdir()
    write_systems(run.out / "systems", systems)


if __name__ == "__main__":
    run_step(main)
