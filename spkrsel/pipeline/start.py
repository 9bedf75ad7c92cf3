"""What run.sh does before its first step. Arguments: the lock's descriptor, and the work dir."""

import compileall
import sys
from pathlib import Path

from spkrsel.errors import exit_on_error
from spkrsel.pipeline.output import wait_for_lock

if __name__ == "__main__":
    with exit_on_error():
        wait_for_lock(int(sys.argv[1]), Path(sys.argv[2]))
    # pip does this for an installed package. Without it, a checkout under PYTHONDONTWRITEBYTECODE
    # would be compiled again by every step and job.
    compileall.compile_dir(Path(__file__).parent.parent, quiet=2)
