"""The kinds of input that steps share, each with the files that count as a change to it."""

from pathlib import Path
from typing import Annotated

from spkrsel.pipeline.fingerprint import only, prepared_sets, tree
from spkrsel.pipeline.step import Input

AUDIO_FILES = ("wav.scp", "segments", "reco2file_and_channel", "utt2spk")
CTM_FILES = ("phones.ctm", "words.ctm", "phones.ctm.gz", "words.ctm.gz", "ctm")
PROTOCOL_FILES = ("utt2spk", "utt2side", "utt2session", "spk2gender", "trials", "model2sides")

AudioDir = Annotated[Path, Input("data dir", only(*AUDIO_FILES))]
SidesDir = Annotated[Path, Input("data dir", only(*AUDIO_FILES, "utt2side"))]
ProtocolDir = Annotated[Path, Input("data dir with sides and trials", only(*PROTOCOL_FILES))]
DataDirs = Annotated[Path, Input("folder of background, dev and eval data dirs")]
AudioDirs = Annotated[Path, Input("folder of background, dev and eval data dirs", prepared_sets)]
SetsDir = Annotated[Path, Input("folder with a subfolder for each set")]
CorpusDir = Annotated[Path, Input("the corpus's folder", tree)]
FeaturesDir = Annotated[Path, Input("output of compute_features.py")]
UnitsDir = Annotated[Path, Input("output of make_units.py")]
ModelsDir = Annotated[Path, Input("folder of trained models")]
GivenAlignments = Annotated[Path | None, Input("existing CTMs or TextGrids", tree)]
SystemsDir = Annotated[Path, Input("folder of finished systems")]
ExpDir = Annotated[Path, Input("the exp folder of the recipe")]
