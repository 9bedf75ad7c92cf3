#!/usr/bin/env python3
"""Run jobs as a Slurm array: slurm.py [options] [JOB=1:N] LOG COMMAND..."""

import sys

from spkrsel.pipeline.runners import main

if __name__ == "__main__":
    main("slurm", sys.argv[1:])
