#!/usr/bin/env bash
# How well do a few common words recognise a speaker, with an HMM for each? (thesis chapter 2)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
# shellcheck source=utils/lattices.sh
. "$recipe/utils/lattices.sh"
option keyword_list "" "file of your own keywords, one a line; the first half is the small set"
option plhmm true "false skips the phone lattices, and the system on them"
start_recipe "$@"
one_of plhmm true false
keywords=$exp/units/keywords multi="" parts="" systems=hmm,svhmm,gmm

# train_hmms CONF FEATURES NAME: models into $exp/ubm/NAME, and alignments into $exp/states/NAME.
train_hmms() {
  fan_out steps/train_hmms.py --config "$(conf "$1")" "$exp/$2/background" "$keywords" "$exp/ubm/$3"
  fan_out steps/align_hmms.py --sets background,dev,eval \
    "$exp/$2/{set}" "$keywords/{set}" "$exp/ubm/$3" "$exp/states/$3/{set}"
}

# score NAME SCRIPT CONF INPUT...: both trial lists, into $exp/scores/NAME and NAME_multi.
score() {
  fan_out "steps/$2" --config "$(conf "$3")" "$data" "${@:4}" "$exp/scores/$1"
  [[ -z $multi ]] || fan_out "steps/$2" --config "$(conf "$3")" "$multi" "${@:4}" "$exp/scores/$1_multi"
}

# calibrate DATA ENDING: the systems of one trial list, into $exp/systems/keywordsENDING.
calibrate() {
  fan_out steps/calibrate_keywords.py --systems "$systems" --ending "$2" \
    "$1" "$exp/features" "$keywords" "$exp/scores" "$exp/systems/keywords$2"
}

if stage 0 "Prepare the data"; then
  prepare_data
  if corpus_is sessions_known && [[ -z $enrol_sides ]]; then
    multi=$exp/data_multi parts+=,multi
    make_trials "$multi" --enrol-sides 8
  fi
fi

if stage 1 "Compute features"; then
  compute_features
fi

if stage 2 "Find the keywords"; then
  align_corpus words
  step steps/make_keywords.py --config "$(conf keywords.conf)" --list "$keyword_list" \
    "$data" "$exp/features" "$exp/alignments" "$keywords"
  step steps/make_units.py "$exp/features" "$exp/units/speech"
fi

if stage 3 "Train and score an HMM for each keyword"; then
  train_hmms hmm.conf features hmm
  score hmm score_hmms.py score_hmm.conf "$keywords" "$exp/ubm/hmm" "$exp/states/hmm"

  heading "Measure each keyword's relevance"
  train_ubms quick_ubm.conf keywords quick
  measure_units keywords quick
fi

if stage 4 "Score the HMMs' supervectors with SVMs"; then
  score svhmm score_hmm_svms.py svhmm.conf "$keywords" "$exp/ubm/hmm" "$exp/states/hmm"
fi

if stage 5 "Score the controls: GMMs on the same keywords, and on all speech"; then
  train_hmms keyword_gmm.conf features gmm
  score gmm score_hmms.py score_gmm.conf "$keywords" "$exp/ubm/gmm" "$exp/states/gmm"
  train_ubms baseline_ubm.conf speech speech
  score_units gmm.conf speech speech speech
  [[ -z $multi ]] || data=$multi score_units gmm.conf speech speech speech_multi
  score speech_svm score_svm.py baseline_svm.conf "$exp/features" "$exp/units/speech" "$exp/ubm/speech"
fi

if stage 6 "Make phone lattices" && $plhmm; then
  make_lattices
fi

if stage 7 "Train and score the HMMs over phone posteriors" && $plhmm; then
  parts+=,plhmm systems=hmm,svhmm,plhmm,gmm
  fan_out steps/compute_posteriors.py --config "$(conf posteriors.conf)" --sets background,dev,eval \
    "$exp/features/{set}" "$exp/lattices/{set}" "$exp/lattices/background" "$exp/posteriors/{set}"
  train_hmms plhmm.conf posteriors plhmm
  score plhmm score_hmms.py score_plhmm.conf "$keywords" "$exp/ubm/plhmm" "$exp/states/plhmm"
fi

if stage 8 "Calibrate the systems and write the results"; then
  calibrate "$data" ""
  [[ -z $multi ]] || calibrate "$multi" _multi
  fan_out steps/report_keywords.py --parts "$parts" "$data" "$exp" "$results"
fi

finish_recipe
