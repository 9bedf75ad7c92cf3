# shellcheck shell=bash disable=SC2154
# Steps that several recipes call, with their usual places in $exp. {set} stands for each set.

compute_features() {
  fan_out steps/compute_features.py --config "$(conf mfcc.conf)" --sets background,dev,eval \
    "$data/{set}" "$exp/features/{set}"
}

# align_corpus KIND: writes $exp/alignments/SET/KIND.ctm. KIND is phones, words or phones,words.
align_corpus() {
  fan_out steps/align.py --config "$(optional_conf align.conf)" --kinds "$1" \
    --model "$aligner_model" --dictionary "$dictionary" \
    --sets background,dev,eval "$exp/corpus/{set}" "$exp/alignments/{set}"
}

# has_alignments KIND: whether every set has them.
has_alignments() {
  [[ -s $exp/alignments/background/$1.ctm && -s $exp/alignments/dev/$1.ctm && -s $exp/alignments/eval/$1.ctm ]]
}

# make_units NAME [OPTION...]: units from the alignments, into $exp/units/NAME.
make_units() {
  fan_out steps/make_units.py "${@:2}" --alignments "$exp/alignments" "$exp/features" "$exp/units/$1"
}

# train_ubms CONF UNITS NAME: models for $exp/units/UNITS, into $exp/ubm/NAME.
train_ubms() {
  fan_out steps/train_ubms.py --config "$(conf "$1")" \
    "$exp/features/background" "$exp/units/$2/background" "$exp/ubm/$3"
}

# measure_units UNITS UBM: measures of dev and eval, into $exp/measures/UNITS/SET.
measure_units() {
  fan_out steps/measure_units.py --config "$(conf measures.conf)" --sets dev,eval \
    "$data/{set}" "$exp/features/{set}" "$exp/units/$1/{set}" "$exp/ubm/$2" "$exp/measures/$1/{set}"
}

# score_units CONF UNITS UBM NAME: GMM-UBM scores of dev and eval, into $exp/scores/NAME/SET.
score_units() {
  fan_out steps/score_units.py --config "$(conf "$1")" --sets dev,eval \
    "$data/{set}" "$exp/features/{set}" "$exp/units/$2/{set}" "$exp/ubm/$3" "$exp/scores/$4/{set}"
}

# fuse_scores UNITS SCORES [OPTION...]: calibrated systems, into $exp/systems/SCORES.
fuse_scores() {
  fan_out steps/fuse_scores.py "${@:3}" "$data" "$exp/features" "$exp/units/$1" "$exp/scores/$2" "$exp/systems/$2"
}
