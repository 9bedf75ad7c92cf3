#!/usr/bin/env bash
# Do stretches inside phone N-grams identify a speaker better than phones? (thesis chapters 4 and 5)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
option ngram_list "" "file of the phone N-grams to search (default: the most frequent)"
option choose_by "" "what picks each N-gram's window: combined, mi, kurtosis, relevance or eer"
option by_gender "" "whether each gender gets its own windows: auto, true or false"
option mixtures "16,32" "sizes of GMM to compare"
start_recipe "$@"
[[ $mixtures =~ ^[1-9][0-9]*([,\ ]+[1-9][0-9]*)*$ ]] || die "--mixtures needs numbers like 16,32, not '$mixtures'."
[[ -z $choose_by ]] || one_of choose_by combined mi kurtosis relevance eer
[[ -z $by_gender ]] || one_of by_gender auto true false
units=$exp/units spotter=$exp/models/spotter

if stage 0 "Prepare the data"; then
  prepare_data
fi

if stage 1 "Compute features"; then
  compute_features
fi

if stage 2 "Find the phones, and frequent N-grams of them"; then
  align_corpus phones
  make_units main --config "$(conf units.conf)"
  fan_out steps/choose_ngrams.py --config "$(conf ngrams.conf)" --list "$ngram_list" \
    "$exp/features" "$exp/alignments" "$exp/ngrams"
  make_units ngrams --list "$exp/ngrams/ngrams.txt"
fi

if stage 3 "Measure every window of each N-gram, and keep the best"; then
  fan_out steps/measure_windows.py --config "$(conf windows.conf)" ${by_gender:+"--by-gender=$by_gender"} \
    "$data" "$exp/features" "$units/ngrams" "$exp/candidates"
  fan_out steps/choose_windows.py --config "$(conf ranking.conf)" ${choose_by:+"--choose-by=$choose_by"} \
    "$data" "$exp/features" "$exp/alignments" "$units/ngrams" "$exp/candidates" "$units/mapped"
fi

if stage 4 "Train a spotter for the new units, and decode all speech"; then
  fan_out steps/train_spotter.py --config "$(conf spotter.conf)" "$data" "$exp/features" "$units/mapped" "$spotter"
  fan_out steps/spot_units.py --sets background,dev,eval "$data/{set}" "$exp/features/{set}" "$spotter" "$units/new/{set}"
  fan_out steps/join_units.py "$exp/features" "$units/main" "$units/new" "$units/all"
fi

if stage 5 "Rank the new units among the phones, at equal data"; then
  compared=()
  for size in ${mixtures//,/ }; do
    fan_out steps/train_ubms.py --config "$(conf ubm.conf)" --mixtures "$size" \
      "$exp/features/background" "$units/all/background" "$exp/ubm/$size"
    score_units equal_data.conf all "$size" "gmm_ubm/$size"
    fan_out steps/score_svm.py --config "$(conf svm.conf)" \
      "$data" "$exp/features" "$units/all" "$exp/ubm/$size" "$exp/scores/gmm_svm/$size"
    compared+=("$exp/scores/gmm_ubm/$size/dev")
  done
  step steps/choose_mixtures.py --sizes "$mixtures" "${compared[@]}" "$exp/mixtures"
fi

if stage 6 "Select units and fuse them, with and without the new ones"; then
  train_ubms quick_ubm.conf all all_quick
  measure_units all all_quick
  score_units gmm.conf all "$(<"$exp/mixtures/best")" all
  fan_out steps/select_new_units.py --config "$(conf selection.conf)" "$data" "$exp/features" \
    "$units/all" "$units/new/dev" "$exp/measures/all/dev" "$exp/scores/all" "$exp/systems"
fi

if stage 7 "Check the measures on eval, and write the results"; then
  fan_out steps/check_windows.py "$data" "$exp/features" "$units/ngrams" "$exp/candidates" "$exp/candidates_eval"
  fan_out steps/report_new_units.py "$data" "$exp" "$results"
fi

finish_recipe
