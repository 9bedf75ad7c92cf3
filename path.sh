# shellcheck shell=bash
# Source this to put spkrsel's Python first on PATH. On first use it creates .venv from the pinned
# versions, unless spkrsel is already installed. SPKRSEL_PYTHON names an interpreter to use instead.

SPKRSEL_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && cd -P utils/.. && pwd)
export SPKRSEL_ROOT

_spkrsel_make_venv() {
  local venv=$SPKRSEL_ROOT/.venv python
  for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11, 4))' 2>/dev/null && break
  done
  if [[ -z $python || ! -f $SPKRSEL_ROOT/requirements.txt ]]; then
    echo "error: spkrsel needs Python 3.11.4 or later, with spkrsel installed or checked out here." >&2
    return 1
  fi
  (
    # Two first runs must not install over each other.
    "$python" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)' || exit
    cmp -s "$SPKRSEL_ROOT/requirements.txt" "$venv/installed" && exit
    echo "Installing spkrsel into $venv. This happens once." >&2
    "$python" -m venv "$venv" &&
      "$venv/bin/python" -m pip install --quiet -c "$SPKRSEL_ROOT/requirements.txt" -e "$SPKRSEL_ROOT" >&2 &&
      cp "$SPKRSEL_ROOT/requirements.txt" "$venv/installed"
  ) 9>>"$SPKRSEL_ROOT/.venv.lock"
}

_spkrsel_find_python() {
  local installed='import sys, importlib.metadata as m; m.version("spkrsel"); print(sys.executable)'
  if [[ -n ${SPKRSEL_PYTHON:-} ]]; then
    return
  elif [[ -f $SPKRSEL_ROOT/.python ]]; then # written by `spkrsel init`
    SPKRSEL_PYTHON=$(<"$SPKRSEL_ROOT/.python")
    [[ -x $SPKRSEL_PYTHON ]] && return
  fi
  if ! cmp -s "$SPKRSEL_ROOT/requirements.txt" "$SPKRSEL_ROOT/.venv/installed"; then
    [[ ! -d $SPKRSEL_ROOT/.venv ]] && SPKRSEL_PYTHON=$(python3 -I -c "$installed" 2>/dev/null) && return
    _spkrsel_make_venv || return
  fi
  SPKRSEL_PYTHON=$SPKRSEL_ROOT/.venv/bin/python
}

_spkrsel_find_python || return
export SPKRSEL_PYTHON
PATH=$(dirname "$SPKRSEL_PYTHON"):$PATH
if [[ -d $SPKRSEL_ROOT/spkrsel && :${PYTHONPATH:-}: != *":$SPKRSEL_ROOT:"* ]]; then
  export PYTHONPATH=$SPKRSEL_ROOT${PYTHONPATH:+:$PYTHONPATH}
fi
