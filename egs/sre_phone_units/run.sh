#!/usr/bin/env bash
# Which phones identify a speaker, and how well do a few of them recognise one? (thesis chapter 3)
# shellcheck disable=SC2154 source=utils/recipe.sh
. "$(dirname "$0")/utils/recipe.sh"
option unit_list "" "file of the units to study (default: the most frequent)"
option unit_kind phones "what the units are: phones or words"
option backend gmm "gmm, or embedding to study a neural speaker embedding as well"
option extractor resemblyzer "resemblyzer, or external to export audio for another toolkit"
option embeddings "" "that toolkit's vectors: an ark, or a folder of them"
start_recipe "$@"
one_of backend gmm embedding
one_of extractor resemblyzer external
[[ $backend == embedding || $extractor$embeddings == resemblyzer ]] || die "--extractor and --embeddings need --backend embedding."
one_of unit_kind phones words
parts=""

if stage 0 "Prepare the data"; then
  prepare_data
fi

if stage 1 "Compute features"; then
  compute_features
fi

if stage 2 "Find the units"; then
  align_corpus "$unit_kind"
  make_units main --config "$(conf units.conf)" --kind "$unit_kind" --list "$unit_list"
  step steps/make_units.py "$exp/features" "$exp/units/speech"
fi

if stage 3 "Measure how well each unit separates speakers"; then
  train_ubms quick_ubm.conf main quick
  measure_units main quick
fi

if stage 4 "Train and score a recogniser for each unit, and one on all speech"; then
  train_ubms ubm.conf main main
  score_units equal_data.conf main main main_equal
  score_units gmm.conf main main main
  train_ubms baseline_ubm.conf speech speech
  score_units gmm.conf speech speech speech
fi

if stage 5 "Select units and fuse them"; then
  fan_out steps/select_units.py --config "$(conf selection.conf)" "$data" "$exp/features" "$exp/units/main" \
    "$exp/measures/main/dev" "$exp/scores/main" "$exp/scores/speech" "$exp/systems/selected"

  heading "Select by every measure"
  nasality=""
  if [[ -f $data/dev/wav.scp && -f $data/eval/wav.scp ]]; then
    nasality=$exp/nasality
    fan_out steps/compute_nasality.py --sets dev,eval "$data/{set}" "$exp/features/{set}" "$nasality/{set}"
  fi
  fan_out steps/study_measures.py --config "$(conf selection.conf)" --nasality "$nasality" "$data" "$exp/features" \
    "$exp/units/main" "$exp/measures/main" "$exp/scores/main_equal" "$exp/scores/main" "$exp/studies"

  heading "Try stronger back-ends"
  fan_out steps/normalise_scores.py --config "$(conf norm.conf)" --sets dev,eval "$data/{set}" \
    "$exp/features/{set}" "$exp/units/main/{set}" "$exp/ubm/main" "$exp/scores/main/{set}" \
    "$exp/features/background" "$exp/units/main/background" "$exp/scores/norm/{set}"
  fuse_scores main norm --name norm --systems "$exp/systems/selected"
  train_ubms svm_ubm.conf main svm
  fan_out steps/score_svm.py --config "$(conf svm.conf)" --join true \
    "$data" "$exp/features" "$exp/units/main" "$exp/ubm/svm" "$exp/scores/svm"
  fuse_scores main svm --name gmm_svm
  make_units candidates --kind "$unit_kind" --count 64 --list "$unit_list"
  train_ubms best_ubm.conf candidates candidates
  fan_out steps/build_best.py --config "$(conf best.conf)" "$data" "$exp/features" \
    "$exp/units/candidates" "$exp/ubm/candidates" "$exp/units/speech" "$exp/ubm/speech" "$exp/systems/best"

  if corpus_is sessions_known && [[ -z $enrol_sides ]]; then
    heading "Enrol on several sides"
    parts+=,multi
    make_trials "$exp/data_multi" --enrol-sides 8
    data=$exp/data_multi score_units gmm.conf main main multi
    data=$exp/data_multi fuse_scores main multi --name multi --systems "$exp/systems/selected"
    data=$exp/data_multi score_units gmm.conf speech speech multi_speech
    data=$exp/data_multi fuse_scores speech multi_speech --name all_speech_multi
  fi

  if [[ $unit_kind == phones ]] && has_alignments words; then
    heading "Take words as units"
    parts+=,words
    corpus_is conversational && calls=true || calls=false
    make_units words --kind words --count 52 --conversational "$calls"
    train_ubms word_ubm.conf words words
    measure_units words words
    score_units equal_data.conf words words words_equal
    score_units gmm.conf words words words
    fuse_scores words words --name all_words
    words=(--words "$exp/units/words" --word-ubms "$exp/ubm/words")
  fi

  heading "Calibrate for spkrsel compare and spkrsel phrases"
  fan_out steps/train_comparer.py --config "$(conf mfcc.conf)" --kind "$unit_kind" \
    "$data" "$exp/features" "$exp/units/main" "$exp/ubm/main" "$exp/models/comparer"
  if [[ $unit_kind == phones ]]; then
    parts+=,phrases
    fan_out steps/rate_phones.py ${words[@]+"${words[@]}"} \
      "$data" "$exp/features" "$exp/units/candidates" "$exp/ubm/candidates" "$exp/models/phrases"
  fi

  if [[ $backend == embedding ]]; then
    heading "Embed each unit"
    parts+=,embedding
    [[ $extractor == external ]] && export=true || export=false
    [[ -n $embeddings ]] || fan_out steps/embed_units.py --config "$(conf embedding.conf)" --export "$export" --sets dev,eval \
      "$data/{set}" "$exp/features/{set}" "$exp/units/main/{set}" "$exp/embedding/$extractor/{set}"
    if [[ $extractor == external && -z $embeddings ]]; then
      echo "Embed every utterance of $exp/embedding/external/{dev,eval}, then run again with --embeddings ARK."
      exit 0
    fi
    step steps/score_embeddings.py --config "$(conf embedding.conf)" "$data" "$exp/features" "$exp/units/main" \
      "${embeddings:-$exp/embedding/resemblyzer}" "$exp/systems/svm" "$exp/systems/embedding"
  fi
fi

if stage 6 "Write the results"; then
  fan_out steps/report_units.py --parts "$parts" "$data" "$exp" "$results"
  [[ $corpus == lhotse ]] && cuts=true || cuts=false
  fan_out steps/export_selected.py --cuts "$cuts" "$data" "$exp/features" \
    "$exp/units/main" "$exp/systems/selected" "$results/selected"
fi

finish_recipe
