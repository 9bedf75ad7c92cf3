#!/usr/bin/env bash
# Does the way we say common words identify us? (Lei and Mirghafori, word-conditioned phone N-grams)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
# shellcheck source=utils/lattices.sh
. "$recipe/utils/lattices.sh"
option word_list "" "file of the words to condition on (default: the most frequent)"
option acoustic_scales "" "acoustic scales among which dev chooses (default: 0.05,0.1,0.2)"
start_recipe "$@"
words=$exp/units/words

count_ngrams() { # NAME [OPTION...]
  fan_out steps/count_ngrams.py --config "$(conf counts.conf)" "${@:2}" \
    "$exp/features" "$words" "$exp/lattices" "$exp/scale" "$exp/counts/$1"
}

if stage 0 "Prepare the data"; then
  trials_step=make_long_trials.py prepare_data
fi

if stage 1 "Compute features and find the words"; then
  compute_features
  align_corpus words
  step steps/make_word_units.py --config "$(conf words.conf)" --list "$word_list" \
    "$data" "$exp/features" "$exp/alignments" "$words"
fi

if stage 2 "Make phone lattices"; then
  make_lattices
fi

if stage 3 "Count phone N-grams"; then
  fan_out steps/settle_scale.py --config "$(conf ngrams.conf)" ${acoustic_scales:+--scales "$acoustic_scales"} \
    "$data" "$exp/features" "$words" "$exp/lattices" "$exp/scale"
  count_ngrams lattice
  count_ngrams 1best --posteriors 1best
  count_ngrams equal --budget 40
fi

if stage 4 "Train and score the SVMs"; then
  fan_out steps/score_words.py --config "$(conf ngrams.conf)" "$data" "$words" "$exp/counts/lattice" "$exp/scores/words"
  fan_out steps/score_words.py --config "$(conf ngrams.conf)" "$data" "$words" "$exp/counts/equal" "$exp/scores/words_equal"
  fan_out steps/score_ngrams.py --config "$(conf ngrams.conf)" \
    "$data" "$words" "$exp/counts/lattice" "$exp/counts/1best" "$exp/scores/ngrams"
fi

if stage 5 "Train and score the GMM"; then
  step steps/make_units.py "$exp/features" "$exp/units/speech"
  train_ubms baseline_ubm.conf speech speech
  score_units gmm.conf speech speech speech
  fan_out steps/normalise_scores.py --config "$(conf gmm.conf)" --norm t --sets dev,eval \
    "$data/{set}" "$exp/features/{set}" "$exp/units/speech/{set}" "$exp/ubm/speech" "$exp/scores/speech/{set}" \
    "$exp/features/background" "$exp/units/speech/background" "$exp/scores/speech_tnorm/{set}"
fi

if stage 6 "Fuse the systems and write the results"; then
  fan_out steps/fuse_ngrams.py "$data" "$exp/features" "$words" \
    "$exp/scores/ngrams" "$exp/scores/words" "$exp/scores/speech_tnorm" "$exp/systems/ngrams"
  fan_out steps/report_ngrams.py "$data" "$exp" "$results"
fi

finish_recipe
