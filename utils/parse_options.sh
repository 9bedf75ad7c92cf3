# shellcheck shell=bash
# Kaldi-style options for a shell script. Declare each with `option`, then call `parse_options "$@"`.

option_names=()
option_help=""

die() {
  echo "error: $*" >&2
  exit 1
}

# option NAME DEFAULT HELP: sets $NAME, and lets --NAME change it.
option() {
  local line
  printf -v "$1" %s "$2"
  option_names+=("$1")
  printf -v line '  --%-16s %s%s\n' "${1//_/-}" "$3" "${2:+ (default: $2)}"
  option_help+=$line
}

_set_option() { # NAME VALUE WHERE
  local name=${1//-/_}
  [[ " ${option_names[*]} " == *" $name "* && $name != *" "* ]] || die "$3unknown option --$1. See --help."
  printf -v "$name" %s "$2"
}

# Lines are name=value or --name=value. They are read, never run.
_read_config() {
  local line name value number=0
  local setting='^-*([A-Za-z][A-Za-z0-9_-]*)([[:space:]]*=[[:space:]]*|[[:space:]]+)(.*)$'
  local quoted="^(\"([^\"]*)\"|'([^']*)')"
  [[ -f $1 ]] || die "--config $1: no such file."
  while IFS=$' \t\r' read -r line || [[ -n $line ]]; do
    number=$((number + 1))
    line=${line#$'\xef\xbb\xbf'}
    [[ -z $line || $line == \#* ]] && continue
    [[ $line =~ $setting ]] || die "$1:$number: expected name=value, but found '$line'."
    name=$(tr '[:upper:]' '[:lower:]' <<<"${BASH_REMATCH[1]}")
    value=${BASH_REMATCH[3]}
    if [[ $value =~ $quoted ]]; then
      value=${BASH_REMATCH[2]}${BASH_REMATCH[3]}
    else
      read -r value <<<"${value%%[[:space:]]#*}"
    fi
    _set_option "$name" "$value" "$1:$number: "
  done <"$1"
}

# The command line wins over --config, wherever that stands.
parse_options() {
  local pairs=() index
  while (($#)); do
    case $1 in
      -h | --help)
        sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" | grep -v '^shellcheck'
        printf '\nOptions:\n%s  --%-16s %s\n' "$option_help" config "file of name=value lines for these options"
        exit 0
        ;;
      --*=*) pairs+=("${1%%=*}" "${1#*=}") ;;
      --*)
        (($# > 1)) || die "$1 needs a value."
        pairs+=("$1" "$2")
        shift
        ;;
      *) die "unexpected argument '$1'. See --help." ;;
    esac
    shift
  done
  for ((index = 0; index < ${#pairs[@]}; index += 2)); do
    [[ ${pairs[index]} != --config ]] || _read_config "${pairs[index + 1]}"
  done
  for ((index = 0; index < ${#pairs[@]}; index += 2)); do
    [[ ${pairs[index]} == --config ]] || _set_option "${pairs[index]#--}" "${pairs[index + 1]}" ""
  done
}

# one_of NAME CHOICE...: stops unless $NAME is one of the choices.
one_of() {
  local name=$1
  shift
  [[ " $* " == *" ${!name} "* ]] || die "--${name//_/-} must be one of: $*. Found '${!name}'."
}
