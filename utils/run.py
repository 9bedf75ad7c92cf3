#!/usr/bin/env python3
"""Run jobs on this machine: run.py [options] [JOB=1:N] LOG COMMAND..."""

import sys

from spkrsel.pipeline.runners import main

if __name__ == "__main__":
    main("run", sys.argv[1:])
