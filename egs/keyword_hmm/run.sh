#!/usr/bin/env bash
# How well do a few common words recognise a speaker, with an HMM for each? (thesis chapter 2)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
# shellcheck source=utils/lattices.sh
. "$recipe/utils/lattices.sh"
option keyword_list "" "file of your own keywords, one a line; the first half is the small set"
option several_sides 8 "also enrol on up to this many sides; 0 to skip that"
option plhmm true "false skips the phone lattices, and the system on them"
start_recipe "$@"
[[ $several_sides =~ ^(0|[1-9][0-9]*)$ ]] || die "--several-sides needs a whole number, not '$several_sides'."
one_of plhmm true false
keywords=$exp/units/keywords several=""
((several_sides < 2)) || several=$exp/several_sides

# train_hmms CONF FEATURES NAME: models into $exp/ubm/NAME, and alignments into $exp/states/NAME.
train_hmms() {
  fan_out steps/train_hmms.py --config "$(conf "$1")" "$exp/$2/background" "$keywords" "$exp/ubm/$3"
  fan_out steps/align_hmms.py "$exp/$2" "$keywords" "$exp/ubm/$3" "$exp/states/$3"
}

# score NAME SCRIPT CONF INPUT...: both trial lists, into $exp/scores/NAME and NAME_several.
score() {
  fan_out "steps/$2" --config "$(conf "$3")" "$data" "${@:4}" "$exp/scores/$1"
  [[ -z $several ]] || fan_out "steps/$2" --config "$(conf "$3")" "$several" "${@:4}" "$exp/scores/$1_several"
}

if stage 0 "Prepare the data"; then
  prepare_data
  [[ -z $several ]] || step steps/make_trials.py ${side_seconds:+--side-seconds "$side_seconds"} \
    --enrol-sides "$several_sides" "$exp/corpus" "$several"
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

if stage 3 "Train and score the keyword HMMs"; then
  train_hmms hmm.conf features hmm
  score hmm score_hmms.py score_hmm.conf "$keywords" "$exp/ubm/hmm" "$exp/states/hmm"
fi

if stage 4 "Score their supervectors with SVMs"; then
  score svhmm score_hmm_svms.py svhmm.conf "$keywords" "$exp/ubm/hmm" "$exp/states/hmm"
fi

if stage 5 "Score the controls: GMMs on the same keywords, and on all speech"; then
  train_hmms keyword_gmm.conf features gmm
  score gmm score_hmms.py score_gmm.conf "$keywords" "$exp/ubm/gmm" "$exp/states/gmm"
  train_ubms baseline_ubm.conf speech speech
  score_units gmm.conf speech speech speech
  [[ -z $several ]] || data=$several score_units gmm.conf speech speech speech_several
  score speech_svm score_svm.py baseline_svm.conf "$exp/features" "$exp/units/speech" "$exp/ubm/speech"
fi

if stage 6 "Decode phone lattices" && $plhmm; then
  make_lattices
fi

if stage 7 "Train and score keyword HMMs over phone posteriors" && $plhmm; then
  fan_out steps/compute_posteriors.py --config "$(conf posteriors.conf)" "$exp/features" "$exp/lattices" "$exp/posteriors"
  train_hmms plhmm.conf posteriors plhmm
  score plhmm score_hmms.py score_plhmm.conf "$keywords" "$exp/ubm/plhmm" "$exp/states/plhmm"
fi

if stage 8 "Write the results"; then
  train_ubms quick_ubm.conf keywords quick
  fan_out steps/measure_relevance.py "$data" "$exp/features" "$keywords" "$exp/ubm/quick" "$exp/measures"
  fan_out steps/report_keywords.py --plhmm "$plhmm" --several-sides "$several_sides" "$data" "$exp" "$results"
fi

finish_recipe
