"""A run as one file for another lab: recipe, settings, unit definitions, models and results.

Only what is listed here goes in, so audio, features and anything per speaker stay out.
"""

import os
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from spkrsel.errors import InputError
from spkrsel.formats.paths import walk
from spkrsel.formats.text import read_json, write_json, write_lines
from spkrsel.sharing.layout import check_new, copy_sources, remember_python, source_root
from spkrsel.store.arrays import Arrays

# Options that name a short list of the user's, which travels with the recipe.
_LIST_SUFFIX = "_list"
_SITE_FILES = ("cmd.sh", "conf/slurm.conf")


def _settings(run: dict[str, Any], recipe: Path) -> None:
    """Write the run's options as the recipe's defaults, and blank those that are site paths."""
    options, lines = (
        run["options"],
        ["# The settings of the packed run. The command line wins over them."],
    )
    for name, place in run.pop("paths").items():
        if name == "conf_dir":
            shutil.copytree(
                place, recipe / "conf", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*")
            )
        is_list = name.endswith(_LIST_SUFFIX) and Path(place).is_file()
        if is_list:
            shutil.copyfile(place, recipe / "conf" / f"{name}.txt")
        options[name] = f"conf/{name}.txt" if is_list else ""
    write_lines(
        recipe / "conf/run.conf",
        [*lines, *(f"{name}={value}" for name, value in options.items() if value)],
    )
    for name in _SITE_FILES:
        shutil.copyfile(source_root() / "egs/sre_phone_units" / name, recipe / name)
    (recipe / "conf/site.conf").unlink(missing_ok=True)


def _outputs(work_dir: Path, target: Path) -> None:
    files = [*work_dir.glob("results/*.tsv"), work_dir / "results/report.html"]
    for top in ("exp/ubm", "exp/models"):
        files += [file for file in walk(work_dir / top) if file.parent.name != "systems"]
    for file in files:
        (target / file.relative_to(work_dir)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target / file.relative_to(work_dir))
    for file in work_dir.glob("exp/units/*/dev/units.npz"):
        (target / "units").mkdir(exist_ok=True)
        write_lines(target / "units" / f"{file.parent.parent.name}.txt", Arrays(file).meta["units"])


def _check_no_paths(root: Path, places: list[str]) -> None:
    # A short path, such as /data, also turns up in innocent text.
    marks = [os.fsencode(place) for place in places if len(Path(place).parts) > 2]
    for file in (Path(folder, name) for folder, _, names in os.walk(root) for name in names):
        if found := [mark for mark in marks if mark in file.read_bytes()]:
            raise InputError(
                f"{file.relative_to(root)} names {os.fsdecode(found[0])}, a path of this site. "
                "Take it out of that file, and pass it as an option instead."
            )


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def pack(work_dir: Path, bundle: Path) -> int:
    """Write the bundle, and return how many files it holds."""
    if not (work_dir / "results/run.json").is_file():
        raise InputError(f"{work_dir} has no results/run.json. Finish the recipe first.")
    if bundle.exists():
        raise InputError(f"{bundle} exists. Remove it, or choose another name.")
    run = read_json(work_dir / "results/run.json")
    recipe = Path(run.pop("recipe_dir"))
    places = [
        str(work_dir.resolve()),
        str(recipe.parent.parent),
        str(Path.home()),
        *run["paths"].values(),
    ]
    with tempfile.TemporaryDirectory(dir=bundle.absolute().parent) as scratch:
        root = Path(scratch) / "root"
        copy_sources(recipe, [recipe], root)
        _settings(run, root / "egs" / recipe.name)
        _outputs(work_dir, root / "packed")
        write_json(root / "packed/results/run.json", run)
        _check_no_paths(root, places)
        with tarfile.open(Path(scratch) / "bundle", "w:gz") as archive:
            for file in sorted(root.iterdir()):
                archive.add(file, file.name, filter=_anonymous)
            count = sum(member.isfile() for member in archive.getmembers())
        (Path(scratch) / "bundle").replace(bundle)
    return count


def unpack(bundle: Path, folder: Path) -> Path:
    """Returns the recipe's run.sh."""
    check_new(folder)
    try:
        with tarfile.open(bundle) as archive:
            archive.extractall(folder, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{bundle} cannot be unpacked: {error}.") from None
    scripts = list(folder.glob("egs/*/run.sh"))
    if not scripts:
        raise InputError(f"{bundle} holds no recipe. Was it made by spkrsel pack?")
    remember_python(folder)
    return scripts[0]
