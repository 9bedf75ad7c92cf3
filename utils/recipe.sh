# shellcheck shell=bash disable=SC2034,SC2154
# What every run.sh shares: options, the work dir, stages and steps.
# A recipe sources this, declares its own options, and calls `start_recipe "$@"`.

set -euo pipefail
recipe=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=utils/parse_options.sh
. "$recipe/utils/parse_options.sh"
# shellcheck source=utils/corpus.sh
. "$recipe/utils/corpus.sh"
# shellcheck source=utils/stages.sh
. "$recipe/utils/stages.sh"
# shellcheck source=egs/sre_phone_units/cmd.sh
. "$recipe/cmd.sh"

option work_dir "" "receives data/, exp/ and results/ (default: work/CORPUS in the recipe's folder)"
option stage "" "redo this stage and what follows; without it, only what is out of date is run"
option stop_stage "" "stop after this stage"
option nj "$(getconf _NPROCESSORS_ONLN)" "parallel jobs"
option cmd "$train_cmd" "job runner, with its options"
option conf_dir "" "folder whose files replace those of the same name in conf/"
option share_with "" "work dir from which to take outputs that are the same"

_absolute() { if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi; }

# Stops if the run would write into one of these folders, which are the user's.
_check_apart() {
  local own folder
  for own in "$@"; do
    [[ -d $own ]] || continue
    for folder in "$work_dir/data" "$work_dir/exp" "$work_dir/results"; do
      while [[ $folder == /?* ]]; do
        [[ ! $folder -ef $own ]] || die "$own is never modified, but --work-dir $work_dir would write into it."
        folder=${folder%/*}
      done
    done
  done
}

_stop() {
  trap '' INT TERM
  [[ -z ${step_pid:-} ]] || kill "$step_pid" 2>/dev/null || true
  wait
  exit 130
}

start_recipe() {
  local name other
  if [[ -f $recipe/conf/run.conf ]]; then # the settings of a packed run, with its lists beside them
    _read_config "$recipe/conf/run.conf"
    for name in "${option_names[@]}"; do
      [[ ${!name} != conf/* ]] || printf -v "$name" %s "$recipe/${!name}"
    done
  fi
  parse_options "$@"
  for name in stage stop_stage nj; do
    [[ ${!name} =~ ^(0|[1-9][0-9]*)?$ ]] || die "--${name//_/-} needs a whole number, not '${!name}'."
  done
  ((${stage:-0} <= ${stop_stage:-99})) || die "--stage $stage is after --stop-stage $stop_stage."
  [[ -z $conf_dir || -d $conf_dir ]] || die "--conf-dir $conf_dir: no such folder."
  check_corpus_options
  # shellcheck source=path.sh
  . "$recipe/path.sh"

  export SPKRSEL_SHARE=${share_with:+$(_absolute "$share_with")}
  if [[ -z $work_dir ]]; then
    work_dir=$recipe/work/$(corpus_label)${gender:+-$gender}
    for other in "$recipe"/../*/work/"$(corpus_label)"*; do SPKRSEL_SHARE+=$'\n'$other; done
  fi
  work_dir=$(_absolute "$work_dir")
  _check_apart "$data" "$corpus_dir"
  mkdir -p "$work_dir"
  work_dir=$(cd "$work_dir" && pwd)
  # Descriptor 9 holds the work dir's lock for as long as this run's steps live.
  exec 9>>"$work_dir/.lock"
  "$SPKRSEL_PYTHON" -m spkrsel.pipeline.start 9 "$work_dir"
  own_data=$data data=$work_dir/data exp=$work_dir/exp results=$work_dir/results

  export SPKRSEL_WORK_DIR=$work_dir SPKRSEL_RECIPE_DIR=$recipe
  # More threads could change the order of sums, and so the results.
  export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
  trap _stop INT TERM
}

# stage N TITLE: whether to go through the stage. Before --stage, its steps only check their output.
stage() {
  last_stage=$1
  (($1 <= ${stop_stage:-99})) || return 1
  export SPKRSEL_STAGE=$1 SPKRSEL_MODE=${stage:+redo}
  if (($1 < ${stage:-0})); then SPKRSEL_MODE=check; else echo "Stage $1: $2"; fi
  : "${SPKRSEL_MODE:=resume}"
}

# heading TITLE: names a part of a long stage.
heading() { [[ $SPKRSEL_MODE == check ]] || echo "Stage $SPKRSEL_STAGE: $1"; }

# step SCRIPT ARGUMENT...: runs a script of the recipe. It is waited for, so that signals get through.
step() {
  "$SPKRSEL_PYTHON" "$recipe/$1" "${@:2}" &
  step_pid=$!
  wait "$step_pid"
}

# fan_out SCRIPT ARGUMENT...: a step whose work is spread over jobs.
fan_out() { step "$1" --nj "$nj" --cmd "$cmd" "${@:2}"; }

# conf NAME: the path of a file of conf/, or of the one that replaces it.
conf() {
  if [[ -n $conf_dir && -e $conf_dir/$1 ]]; then echo "$conf_dir/$1"; else echo "$recipe/conf/$1"; fi
}

# optional_conf NAME: like conf, but empty if there is no such file.
optional_conf() { [[ ! -f $(conf "$1") ]] || conf "$1"; }

# Writes results/run.json once the last stage is through.
finish_recipe() {
  local name settings=()
  ((${stage:-0} <= last_stage)) || die "--stage $stage: the last stage is $last_stage."
  ((${stop_stage:-99} >= last_stage)) || return 0
  data=$own_data
  for name in "${option_names[@]}"; do settings+=("$name=${!name}"); done
  step utils/record_run.py "$work_dir" "$recipe" "${settings[@]}"
  echo "Report: $results/report.html"
}
