#!/usr/bin/env python3
"""Download train-clean-5, dev-clean and test-clean (1 GB), with checksums. It resumes."""

import argparse
from pathlib import Path

from spkrsel.corpora.librispeech import download
from spkrsel.errors import exit_on_error
from spkrsel.pipeline.output import locked

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="receives LibriSpeech/")
    parser.add_argument("--mirror", default="https://www.openslr.org/resources")
    args = parser.parse_args()
    with exit_on_error(), locked(args.folder):
        download(args.folder, args.mirror)
