#!/usr/bin/env bash
# Runs the tests, after any set-up. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=path.sh
. ./path.sh
"$SPKRSEL_PYTHON" -c 'import xdist' 2>/dev/null ||
  "$SPKRSEL_PYTHON" -m pip install --quiet -c requirements.txt pytest pytest-xdist
OMP_NUM_THREADS=1 exec "$SPKRSEL_PYTHON" -m pytest -q -n auto --dist loadfile "$@"
