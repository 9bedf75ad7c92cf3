"""The recipes as a folder to work in, from an installed package or a checkout."""

import shutil
import sys
from pathlib import Path

from spkrsel.errors import InputError

SHARED = ("steps", "utils", "local", "path.sh")
_NOT_SOURCE = shutil.ignore_patterns("work", "__pycache__", ".*")


def source_root() -> Path:
    package = Path(__file__).resolve().parent.parent
    return package / "share" if (package / "share").is_dir() else package.parent


def check_new(folder: Path) -> None:
    if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise InputError(
            f"{folder} is not empty. Choose a new folder, so that nothing is overwritten."
        )


def copy_sources(root: Path, recipes: list[Path], folder: Path) -> None:
    """Copy the scripts and these recipes, which get their links anew."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in SHARED[:-1]:
        shutil.copytree(root / name, folder / name, ignore=_NOT_SOURCE)
    shutil.copy(root / "path.sh", folder)
    for recipe in recipes:
        target = folder / "egs" / recipe.name
        shutil.copytree(recipe, target, ignore=lambda at, names: {*_NOT_SOURCE(at, names), *SHARED})
        for name in SHARED:
            (target / name).symlink_to(Path("../..") / name)
    for script in [
        *folder.glob("egs/*/run.sh"),
        *(file for name in SHARED[:-1] for file in (folder / name).glob("*.py")),
    ]:
        script.chmod(0o755)


def remember_python(folder: Path) -> None:
    """Tell path.sh where spkrsel is installed, so that no environment needs activating."""
    (folder / ".python").write_text(sys.executable, "utf-8")


def lay_out(folder: Path) -> None:
    check_new(folder)
    copy_sources(
        source_root(), sorted(file.parent for file in source_root().glob("egs/*/run.sh")), folder
    )
    remember_python(folder)
