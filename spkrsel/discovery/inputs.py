"""What discovery may read: background and dev, and never eval."""

from pathlib import Path
from typing import Annotated

from spkrsel.pipeline.fingerprint import Fingerprint, contents, digest, only
from spkrsel.pipeline.inputs import PROTOCOL_FILES
from spkrsel.pipeline.step import Input

DISCOVERY_SETS = ("background", "dev")


def _without_eval(read: Fingerprint) -> Fingerprint:
    return lambda root: digest([read(root / name) for name in DISCOVERY_SETS])


DiscoveryDirs = Annotated[
    Path, Input("folder with a subfolder for background and for dev", _without_eval(contents))
]
DiscoveryData = Annotated[
    Path, Input("folder of background and dev data dirs", _without_eval(only(*PROTOCOL_FILES)))
]
CandidatesDir = Annotated[Path, Input("output of measure_windows.py")]
SpotterDir = Annotated[Path, Input("output of train_spotter.py")]
SpeakersDir = Annotated[Path, Input("data dir", only("utt2spk", "spk2gender"))]
