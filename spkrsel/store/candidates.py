"""Measured windows on disk, with the DTW reference and background model of each N-gram."""

from dataclasses import asdict, dataclass
from pathlib import Path

from spkrsel.arrays import FloatArray
from spkrsel.discovery.candidates import Candidate, NgramModel, WindowOptions
from spkrsel.discovery.warping import Reference
from spkrsel.formats.tsv import write_tsv
from spkrsel.models.gmm import Gmm
from spkrsel.store.arrays import Arrays, save_arrays

CANDIDATE_COLUMNS = ("ngram", "start", "end", "mi", "kurtosis", "relevance", "eer")
_PARTS = ("reference", "scale", "weights", "means", "variances")


@dataclass(frozen=True)
class Candidates:
    """`genders` is [""] if all speakers share their windows, and `note` says why."""

    rows: list[Candidate]
    models: dict[str, NgramModel]
    genders: list[str]
    note: str
    options: WindowOptions

    def save(self, folder: Path) -> None:
        arrays: dict[str, FloatArray] = {}
        for number, model in enumerate(self.models.values()):
            reference, ubm = model.reference, model.ubm
            parts = reference.means, reference.scale, ubm.weights, ubm.means, ubm.variances
            arrays |= {f"{name}{number}": part for name, part in zip(_PARTS, parts, strict=True)}
        meta = vars(self) | {"models": list(self.models), "options": asdict(self.options)}
        save_arrays(folder / "candidates.npz", meta, **arrays)
        write_tsv(folder / "candidates.tsv", self.rows, CANDIDATE_COLUMNS)

    @classmethod
    def load(cls, folder: Path) -> "Candidates":
        saved = Arrays(folder / "candidates.npz")
        meta, models = saved.meta, {}
        for number, ngram in enumerate(meta["models"]):
            parts = [saved[f"{name}{number}"] for name in _PARTS]
            models[ngram] = NgramModel(Reference(*parts[:2]), Gmm(*parts[2:]))
        options = WindowOptions(**meta["options"])
        return cls(meta["rows"], models, meta["genders"], meta["note"], options)
