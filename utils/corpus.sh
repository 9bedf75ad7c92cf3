# shellcheck shell=bash disable=SC2154
# The choice of corpus, and its preparation.
# --corpus NAME runs local/prepare_NAME.py, with conf/NAME.conf if there is one.

option corpus demo "$(cd "$recipe/local" && echo prepare_*.py | sed 's/prepare_data.py//; s/prepare_//g; s/\.py//g; s/^ *//; s/  */, /g')"
option corpus_dir "" "where that corpus is (for sre, the site file); LibriSpeech is downloaded if this is not given"
option alignments "" "existing CTMs or TextGrids for the corpus"
option data "" "your own data dirs instead: DIR/{background,dev,eval}, or one to split by speaker"
option trials "" "a trial list for --corpus folder, as VoxCeleb or Kaldi writes it"
option aligner_model "" "a PocketSphinx acoustic model, to align another language than English"
option dictionary "" "pronunciations for the aligner"
option sessions "" "what a recording session is: 'recording', or a pattern over utterance ids"
option side_seconds "" "join a session's clips into sides of this length"
option gender "" "train and score on one gender alone, m or f"
option enrol_sides "" "enrol each model on up to this many sides"

check_corpus_options() {
  [[ -z $trials || $corpus == folder ]] || die "--trials goes with --corpus folder. A data dir has its own file, trials."
  if [[ -n $data ]]; then
    [[ $corpus == demo && -z $corpus_dir ]] || die "give either --data or --corpus, not both."
    [[ -d $data ]] || die "--data $data: no such folder."
    return
  fi
  [[ -f $recipe/local/prepare_$corpus.py && $corpus != data ]] || die "unknown --corpus $corpus. See --help."
  if [[ $corpus == demo ]]; then
    [[ -z $corpus_dir$alignments$sessions ]] ||
      die "the demo takes no --corpus-dir, --alignments or --sessions. Did you mean to pass --corpus?"
  elif [[ $corpus != librispeech && -z $corpus_dir ]]; then
    die "--corpus $corpus needs --corpus-dir."
  fi
}

# The name of the default work dir. Two folders of one name must not get the same.
corpus_label() {
  local folder=${data:-$corpus_dir}
  if [[ -z $data && ($corpus == demo || $corpus == librispeech) ]]; then
    echo "$corpus"
  else
    folder=$(cd "$(dirname "$folder")" && pwd)/$(basename "$folder")
    [[ ! -d $folder ]] || folder=$(cd "$folder" && pwd)
    echo "$(basename "$folder" | tr -c 'A-Za-z0-9._\n-' _)-$(cksum <<<"$folder" | cut -d' ' -f1)"
  fi
}

# Writes $exp/corpus: background, dev and eval with all of their utterances.
prepare_corpus() {
  local name=$corpus source=$corpus_dir
  [[ -z $own_data ]] || name=data source=$own_data
  if [[ $name == librispeech && -z $source ]]; then
    source=$SPKRSEL_ROOT/downloads
    step local/download_librispeech.py "$source"
  fi
  fan_out "local/prepare_$name.py" --config "$(optional_conf "$name.conf")" ${sessions:+"--sessions=$sessions"} \
    ${trials:+--trials "$trials"} ${alignments:+--alignments "$alignments"} ${source:+"$source"} "$exp/corpus"
}

# make_trials OUT [OPTION...]: data dirs with sides and trials. A recipe may have a conf/trials.conf.
make_trials() {
  fan_out "steps/${trials_step:-make_trials.py}" --config "$(optional_conf trials.conf)" \
    ${side_seconds:+--side-seconds "$side_seconds"} \
    ${enrol_sides:+--enrol-sides "$enrol_sides"} ${gender:+--gender "$gender"} "${@:2}" "$exp/corpus" "$1"
}

prepare_data() {
  prepare_corpus
  make_trials "$data"
}

# corpus_is FACT: whether the corpus is synthetic or conversational, or has its sessions_known.
corpus_is() { grep -q "^ \"$1\": true" "$exp/corpus/corpus.json"; }
