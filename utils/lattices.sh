# shellcheck shell=bash disable=SC2154
# Phone lattices, for the recipes that use them. Source this after recipe.sh.

option lattices "" "your own phone lattices: a file or folder of HTK SLF or Kaldi text"

# Writes $exp/lattices/SET for all of the corpus's utterances, so it does not depend on the sides.
# A recipe may have a conf/decoder.conf, and for --lattices a conf/given_lattices.conf.
make_lattices() {
  local script=decode_lattices.py settings=decoder.conf
  if [[ -n $lattices ]]; then
    script=import_lattices.py settings=given_lattices.conf
  elif corpus_is synthetic; then
    script=simulate_lattices.py settings=""
  fi
  fan_out "steps/$script" --config "$(optional_conf "$settings")" --sets background,dev,eval \
    ${lattices:+"$lattices"} "$exp/corpus/{set}" "$exp/lattices/{set}"
}
