"""Ways to run the project as its users do."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from spkrsel.formats.archive import read_entry
from spkrsel.formats.text import read_table

ROOT = Path(__file__).resolve().parent.parent
ENV = os.environ | {
    "SPKRSEL_PYTHON": sys.executable,
    "PYTHONPATH": str(ROOT),
    "OMP_NUM_THREADS": "1",
}


def run(*command, fails=False, **options):
    """What the command printed. If it `fails`, it has to do so without a traceback."""
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, **{"env": ENV, **options}
    )
    printed = done.stdout + done.stderr
    assert bool(done.returncode) == fails, printed
    assert "Traceback" not in printed, printed
    return printed


def run_recipe(name, *arguments, **options):
    return run(ROOT / "egs" / name / "run.sh", *arguments, **options)


def run_script(script, *arguments, **options):
    """`script` is like steps/make_units.py."""
    return run(sys.executable, ROOT / script, *arguments, **options)


def read_tsv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def systems(work, name="eval"):
    """The rows of systems.tsv for one set, by system."""
    return {
        row["system"]: row for row in read_tsv(work / "results/systems.tsv") if row["set"] == name
    }


def tables(work):
    """Every result table as text, for comparing two runs."""
    return {path.name: path.read_text() for path in sorted((work / "results").glob("*.tsv"))}


def write_files(folder, **files):
    """Each keyword is a file name, with __ for a dot."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("__", ".")).write_text(text, encoding="utf-8")
    return folder


def open_in_browser(page, scratch, action="0"):
    """Load a copy of the page in Chromium and run `action`. Returns facts about what it shows."""
    probe = """<script>
    const errors = [];
    addEventListener("error", event => errors.push(event.message ?? "load failed"), true);
    addEventListener("load", async () => {
      const result = await (%s);
      const images = [...document.images].map(image => image.naturalWidth);
      const names = performance.getEntriesByType("resource").map(entry => entry.name);
      const fetched = names.filter(name => !name.startsWith("data:"));
      const overflows = document.documentElement.scrollWidth > innerWidth;
      document.body.textContent = JSON.stringify({ errors, images, fetched, overflows, result });
    });
    </script>"""
    copy = scratch / "page.html"
    copy.write_text(page.read_text().replace("<head>", "<head>" + probe % action))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    flags += [
        f"--user-data-dir={scratch / 'profile'}",
        "--window-size=1100,900",
        "--virtual-time-budget=5000",
    ]
    dom = subprocess.run(
        ["chromium", *flags, "--dump-dom", copy.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    return json.loads(re.search(r"<body>(\{.*\})</body>", dom)[1])


def stored_features(folder):
    """Each utterance's matrix, by way of feats.scp."""
    return {name: read_entry(entry) for name, entry in read_table(folder / "feats.scp").items()}
