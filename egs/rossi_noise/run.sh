#!/usr/bin/env bash
# Which frames of a noisy call are worth keeping for speaker recognition? (thesis chapter 6)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
option noise_dir "" "recorded noise, with its places in conf/noise.tsv (default: generated noise)"
start_recipe "$@"

if stage 0 "Prepare the data"; then
  prepare_data
fi

if stage 1 "Put it in the five conditions"; then
  fan_out steps/make_conditions.py --config "$(conf simulation.conf)" \
    --noise-dir "$noise_dir" --noise-table "$(conf noise.tsv)" "$data" "$exp/conditions"
fi

if stage 2 "Compute features and detect speech"; then
  fan_out steps/analyse_noisy.py --config "$(conf mfcc.conf)" --sets background,dev,eval \
    "$exp/conditions/{set}" "$exp/features/{set}"
  step steps/check_detector.py "$data" "$exp/conditions" "$exp/features" "$exp/detector"
fi

if stage 3 "Sweep the selectors on dev"; then
  step steps/make_units.py "$exp/features" "$exp/units/speech"
  train_ubms ubm.conf speech speech
  fan_out steps/sweep_selectors.py --config "$(conf sweep.conf)" \
    "$exp/conditions/dev" "$exp/features/dev" "$exp/ubm/speech" "$exp/models/selector"
fi

if stage 4 "Select frames, and train and score a recogniser on each selection"; then
  fan_out steps/make_selections.py --config "$exp/models/selector/selector.conf" "$exp/features" "$exp/units/main"
  train_ubms ubm.conf main main
  data=$exp/conditions score_units gmm.conf main main main
  fan_out steps/calibrate_conditions.py "$exp/conditions" "$exp/features" "$exp/units/main" \
    "$exp/scores/main" "$exp/systems"
fi

if stage 5 "Write the results"; then
  fan_out steps/report_noise.py "$exp" "$results"
fi

finish_recipe
