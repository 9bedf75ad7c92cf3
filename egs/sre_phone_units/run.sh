#!/usr/bin/env bash
# Which phones identify a speaker, and how well do a few of them recognise one? (thesis chapter 3)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
option unit_list "" "file of the units to study (default: the most frequent)"
start_recipe "$@"

if stage 0 "Prepare the data"; then
  prepare_data
fi

if stage 1 "Compute features"; then
  compute_features
fi

if stage 2 "Find the units"; then
  align_corpus phones
  step steps/make_units.py --config "$(conf phones.conf)" --list "$unit_list" \
    --alignments "$exp/alignments" "$exp/features" "$exp/units/main"
  step steps/make_units.py "$exp/features" "$exp/units/speech"
fi

if stage 3 "Measure how well each unit separates speakers"; then
  train_ubms quick_ubm.conf main quick
  for set in dev eval; do
    fan_out steps/measure_units.py --config "$(conf measures.conf)" \
      "$data/$set" "$exp/features/$set" "$exp/units/main/$set" "$exp/ubm/quick" "$exp/measures/$set"
  done
fi

if stage 4 "Train and score a recogniser for each unit, and one on all speech"; then
  train_ubms ubm.conf main main
  score_units equal_data.conf main main equal
  score_units gmm.conf main main main
  train_ubms baseline_ubm.conf speech speech
  score_units gmm.conf speech speech speech
fi

if stage 5 "Select units and fuse them"; then
  fan_out steps/select_units.py --config "$(conf selection.conf)" "$data" "$exp/features" \
    "$exp/units/main" "$exp/measures/dev" "$exp/scores/main" "$exp/scores/speech" "$exp/systems"
fi

if stage 6 "Write the results"; then
  step steps/report_units.py "$data" "$exp" "$results"
  step steps/export_selected.py "$data" "$exp/features" "$exp/units/main" "$exp/systems" "$results/selected"
fi

finish_recipe
