"""The tables of the new-unit recipe, gathered from its exp folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.discovery.candidates import GENDERS
from spkrsel.discovery.inputs import DISCOVERY_SETS
from spkrsel.discovery.instances import UnitSet
from spkrsel.discovery.ngram_choice import THESIS_ORDER, order_of
from spkrsel.discovery.ranking import JUDGEMENTS, SIGNS, column, judge, with_combined
from spkrsel.evaluation.intervals import ranks
from spkrsel.formats.text import read_json
from spkrsel.formats.tsv import Rows, write_tsv
from spkrsel.report.unit_table import UnitTable, write_unit_tables
from spkrsel.store.candidates import CANDIDATE_COLUMNS, Candidates
from spkrsel.store.measures import Measures
from spkrsel.store.scores import UnitScores
from spkrsel.store.units import Units
from spkrsel.units.ngrams import JOINER
from spkrsel.units.phones import phone_class

PHONE, LONG, SHORT = "phone", "new", "new_short"
RECOGNISERS = ("gmm_ubm", "gmm_svm")


def kind_of(ngram: str) -> str:
    return LONG if order_of(ngram) >= THESIS_ORDER else SHORT


def median(values: list[float] | FloatArray) -> float:
    known = np.array(values, float)[np.isfinite(np.array(values, float))]
    return float(np.median(known)) if len(known) else float("nan")


class Findings:
    """`windows` has a row for each new unit, or one for each of its genders."""

    def __init__(self, exp: Path, protocols: dict[str, Protocol]) -> None:
        self._exp, self._protocols = exp, protocols
        chosen, measured = (
            read_json(exp / "units/mapped/windows.json"),
            Candidates.load(exp / "candidates"),
        )
        self.choose_by: str = chosen["options"]["choose_by"]
        self.windows: Rows = chosen["windows"]
        self.kinds = {window["unit"]: kind_of(window["ngram"]) for window in self.windows}
        self.notes = [*read_json(exp / "ngrams/ngrams.json")["notes"], measured.note]
        self.candidates = with_combined(measured.rows, chosen["options"]["kurtosis_weight"])
        self.eval_rates: FloatArray = np.load(exp / "candidates_eval/eer.npy")
        self.judged = list(self._judge_measures())

        sizes = read_json(exp / "mixtures/mixtures.json")
        self.mixtures: int = sizes["best"]
        self.tables = {name: self._unit_table(name) for name in SCORED_SETS}
        self.rankings = [
            row
            for name in SCORED_SETS
            for recogniser in RECOGNISERS
            for size in sizes["sizes"]
            for row in self._ranking(name, recogniser, size)
        ]
        for name in DISCOVERY_SETS:
            self._add_spotting(name)

    def kind(self, unit: str) -> str:
        return self.kinds.get(unit, PHONE)

    def ranked(self, *kinds: str, name: str = "eval") -> Rows:
        """The rows of units.tsv that have a rank, best first."""
        rows = (row for row in self.tables[name].rows if np.isfinite(row["rank"]))
        return [row for row in rows if not kinds or row["kind"] in kinds]

    def _unit_table(self, name: str) -> UnitTable:
        exp = self._exp
        table = UnitTable(
            name,
            exp / "units/all",
            [Measures.load(exp / "measures/all" / name)],
            exp / f"scores/gmm_ubm/{self.mixtures}",
            exp / "scores/all",
        )
        for row, rank in zip(table.rows, ranks(table.column("eer")), strict=True):
            row |= {"kind": self.kind(row["unit"]), "rank": rank}
        return table

    def _ranking(self, name: str, recogniser: str, size: int) -> Iterator[dict[str, Any]]:
        """Tables 4.4 to 4.8: one recogniser's units, on all trials and on each gender's."""
        facts = UnitScores(self._exp / "scores" / recogniser / str(size) / name).facts
        for gender, key in {"all": "eer", **{own: f"eer_{own}" for own in GENDERS}}.items():
            rates = np.array([own.get(key) for own in facts.values()], float)
            if not (count := int(np.isfinite(rates).sum())):
                continue
            system = {"set": name, "recogniser": recogniser, "mixtures": size, "gender": gender}
            for unit, rate, rank in zip(facts, rates, ranks(rates), strict=True):
                own = {"unit": unit, "kind": self.kind(unit), "eer": rate}
                yield system | own | {"rank": rank, "of": count}

    def _judge_measures(self) -> Iterator[dict[str, Any]]:
        rates = {"dev": column(self.candidates, "eer"), "eval": self.eval_rates}
        for kind in (LONG, SHORT):
            rows = [n for n, row in enumerate(self.candidates) if kind_of(row["ngram"]) == kind]
            for measure in SIGNS if rows else ():
                for name, own in rates.items():
                    verdicts = judge([self.candidates[n] for n in rows], measure, own[rows])
                    yield {"set": name, "kind": kind, "measure": measure, **verdicts}

    def _add_spotting(self, name: str) -> None:
        """Table 4.3: decoded frames against mapped ones."""
        mapped, decoded = (
            Units.of_set(self._exp / "units" / kind, self._exp / "features", name)
            for kind in ("mapped", "new")
        )
        for window in self.windows:
            unit = [window["unit"]]
            speech = UnitSet(mapped, self._protocols[name]).speech(window["gender"])
            true = mapped.mask(unit) & speech
            found = decoded.mask([own for own in unit if own in decoded.names]) & speech
            hits = np.count_nonzero(true & found)
            for label, part, whole in (
                ("precision", hits, found),
                ("recall", hits, true),
                ("share", np.count_nonzero(found), speech),
            ):
                window[f"{label}_{name}"] = (
                    part / np.count_nonzero(whole) if whole.any() else np.nan
                )

    def save(self, out: Path) -> None:
        write_unit_tables(out / "units.tsv", list(self.tables.values()))
        write_tsv(out / "recognisers.tsv", self.rankings)
        place = ("ngram", "start", "end", "gender")
        chosen = {tuple(window[key] for key in place) for window in self.windows}
        rows = [
            row | {"chosen": int(tuple(row[key] for key in place) in chosen)}
            for row in self.candidates
        ]
        write_tsv(out / "candidates.tsv", rows, CANDIDATE_COLUMNS)
        rows = [
            {key: row[key] for key in place} | {"eer": rate}
            for row, rate in zip(self.candidates, self.eval_rates, strict=True)
        ]
        write_tsv(out / "candidates_eval.tsv", rows)
        write_tsv(out / "window_measures.tsv", [_with_intervals(row) for row in self.judged])
        write_tsv(out / "new_units.tsv", [_flat_window(window) for window in self.windows])


def _with_intervals(row: dict[str, Any]) -> dict[str, Any]:
    flat = {key: row[key] for key in ("set", "kind", "measure")}
    for key in JUDGEMENTS:
        flat |= row[key].columns(key)
    return flat


def phone_shares(window: dict[str, Any]) -> str:
    shares = zip(window["ngram"].split(JOINER), window["shares"], strict=True)
    return " ".join(f"{phone}:{share:.2f}" for phone, share in shares)


def _flat_window(window: dict[str, Any]) -> dict[str, Any]:
    return window | {
        "shares": phone_shares(window),
        "boundaries": " ".join(f"{position:.1f}" for position in window["boundaries"]),
        "main_pair": " ".join(window["main_pair"]),
        "pair_classes": " ".join(map(phone_class, window["main_pair"])),
    }
