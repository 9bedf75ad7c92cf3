"""Checked, resumable downloads of tar archives."""

import hashlib
import shutil
import sys
from pathlib import Path

from spkrsel.errors import InputError


def _append_rest(url: str, part: Path) -> None:
    import urllib.error
    import urllib.request
    from http.client import HTTPException

    from tqdm import tqdm

    have = part.stat().st_size if part.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            have = have if response.status == 206 else 0
            total = have + int(response.headers.get("Content-Length", 0))
            with (
                part.open("ab" if have else "wb") as file,
                tqdm.wrapattr(file, "write", total, desc=part.stem, initial=have, delay=3) as shown,
            ):
                shutil.copyfileobj(response, shown)
        if part.stat().st_size < total:
            raise HTTPException("the connection closed early")
    except (urllib.error.URLError, HTTPException, TimeoutError, ConnectionError) as error:
        if getattr(error, "code", None) != 416:  # 416: nothing is left to fetch
            raise InputError(
                f"Could not download {url}: {error}. The same command resumes; "
                "or pass --corpus-dir if you have the corpus."
            ) from None


def fetch_and_unpack(url: str, md5: str, folder: Path) -> None:
    """Unpack the archive into `folder`, unless that has been done."""
    import tarfile

    name = url.rsplit("/", 1)[-1]
    done, part = folder / f".{name}.done", folder / f".{name}.part"
    if done.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Downloading {url} into {folder}", file=sys.stderr)
    _append_rest(url, part)
    with part.open("rb") as file:
        found = hashlib.file_digest(file, "md5").hexdigest()
    if found != md5:
        part.unlink()
        raise InputError(f"{url} arrived damaged (MD5 {found}, expected {md5}). Run again.")
    try:
        with tarfile.open(part) as archive:
            archive.extractall(folder, filter="data")
    except tarfile.TarError as error:
        raise InputError(f"{url} cannot be unpacked safely: {error}.") from None
    done.touch()
    part.unlink()
