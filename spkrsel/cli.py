"""The `spkrsel` command."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from spkrsel import __version__
from spkrsel.errors import InputError, exit_on_error

MOST_PHRASES = 100_000


def _compare(args: argparse.Namespace) -> None:
    from spkrsel.comparison.recordings import Model, Recording
    from spkrsel.formats.text import read_lines
    from spkrsel.report.comparison_page import summary, write_page

    model = Model(args.model, args.aligner_model, args.dictionary)
    speech = []
    for side in "ab":
        audio, text, alignment, more = (
            getattr(args, name)
            for name in (side, f"text_{side}", f"alignment_{side}", f"more_{side}")
        )
        words = " ".join(line for _, line in read_lines(text)) if text else ""
        speech.append(model.analyse([Recording(audio, words, alignment), *more]))
    comparison = model.weigh(*speech)
    if args.html:
        if args.html.exists() and args.html.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--html would overwrite {args.html}, which is not a web page.")
        write_page(
            args.html,
            comparison,
            [args.a.name, args.b.name],
            speech,
            model.stored.mfcc.sample_frequency,
        )
    print(json.dumps(asdict(comparison)) if args.json else "\n".join(summary(comparison)))


def _phrases(args: argparse.Namespace) -> None:
    from spkrsel.aligner.sphinx import AlignerOptions, Sphinx
    from spkrsel.comparison.phrases import PhoneRatings
    from spkrsel.formats.text import read_lines
    from spkrsel.formats.tsv import tsv_lines

    ratings, sphinx = (
        PhoneRatings.load(args.model),
        Sphinx(AlignerOptions(), args.aligner_model, args.dictionary),
    )
    if not ratings.separation:
        raise InputError(f"{args.model}: dev had too few target trials to rate any phone.")
    lines = list(read_lines(args.phrases))
    if not 0 < len(lines) <= MOST_PHRASES:
        raise InputError(
            f"{args.phrases} has {len(lines):,} phrases; 1 to {MOST_PHRASES:,} are allowed."
        )
    phrases = [ratings.rate(line, sphinx) for _, line in lines]
    for (number, _), phrase in zip(lines, phrases, strict=True):
        if not phrase.seconds:
            raise InputError(
                f"{args.phrases}:{number}: '{phrase.text}' has no word that can be pronounced."
            )
    phrases.sort(key=lambda phrase: -getattr(phrase, args.by.replace("-", "_")))
    if args.json:
        print(
            json.dumps(
                {"corpus": ratings.corpus, "phrases": [asdict(phrase) for phrase in phrases]}
            )
        )
        return
    rows = [
        {
            "phrase": own.text,
            "separation": round(own.separation, 2),
            "per_second": round(own.per_second, 2),
            "seconds": round(own.seconds, 2),
        }
        | {
            "carried_by": ", ".join(
                f"{phone} {share:.0%}" for phone, share in list(own.sounds.items())[:4]
            )
        }
        | {
            "unmeasured": " ".join(own.unmeasured),
            "guessed": " ".join(own.guessed),
            "rated_on": ratings.corpus,
        }
        for own in phrases
    ]
    print("\n".join(tsv_lines(rows)))


def _init(args: argparse.Namespace) -> None:
    from spkrsel.sharing.layout import lay_out

    lay_out(args.folder)
    print(f"Next: {args.folder / 'egs/sre_phone_units/run.sh'}")


def _pack(args: argparse.Namespace) -> None:
    from spkrsel.sharing.bundle import pack

    print(f"{args.bundle}: {pack(args.work_dir, args.bundle)} files.")


def _unpack(args: argparse.Namespace) -> None:
    from spkrsel.sharing.bundle import unpack

    print(
        f"Next: {unpack(args.bundle, args.folder)} with the corpus's --corpus-dir, "
        "--alignments or --data."
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spkrsel", description="Use and share what the recipes in egs/ found."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, about: str, *paths: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=about, description=about)
        own.set_defaults(run=run)
        for path in paths:
            own.add_argument(path, type=Path)
        return own

    compare = command(
        "compare", _compare, "weigh whether two recordings have one speaker", "a", "b"
    )
    phrases = command(
        "phrases", _phrases, "rank passphrases, one a line, by predicted separation", "phrases"
    )
    for own in (compare, phrases):
        own.add_argument(
            "--model", type=Path, required=True, help="work dir of a finished sre_phone_units run"
        )
        own.add_argument("--json", action="store_true", help="print JSON")
        own.add_argument(
            "--aligner-model", type=Path, help="PocketSphinx model for another language"
        )
        own.add_argument("--dictionary", type=Path, help="pronunciations")
    compare.add_argument(
        "--html", type=Path, help="write a page with each unit's part, and the audio"
    )
    for side in "ab":
        compare.add_argument(
            f"--text-{side}", type=Path, help=f"file with the transcript of {side}"
        )
        compare.add_argument(f"--alignment-{side}", type=Path, help=f"CTM or TextGrid of {side}")
        compare.add_argument(
            f"--more-{side}",
            type=Path,
            action="append",
            default=[],
            help=f"another file of {side}'s session; may repeat",
        )
    phrases.add_argument(
        "--by", choices=("separation", "per-second"), default="separation", help="the order"
    )
    command("init", _init, "lay the recipes out in a new folder", "folder")
    command(
        "pack",
        _pack,
        "bundle a run for another lab, without audio or site paths",
        "work_dir",
        "bundle",
    )
    command("unpack", _unpack, "unpack a bundle into a new folder", "bundle", "folder")
    return parser


def main() -> None:
    args = _parser().parse_args()
    with exit_on_error():
        args.run(args)
