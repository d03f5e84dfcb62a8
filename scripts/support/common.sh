# shellcheck shell=bash
# What every script starts with. None of them changes directory, so that
# relative paths in their arguments keep their meaning.
# shellcheck disable=SC2034 # The scripts that source this use its variables.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
build_directory=${LINEPROF_BUILD_DIR:-$root/build}
[[ $build_directory == /* ]] || build_directory=$PWD/$build_directory
processors=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 1
}

have() {
  command -v "$1" >/dev/null
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  if ! output=$("$@" 2>&1 </dev/null); then
    printf '%s\n' "$output" >&2
    return 1
  fi
}

# A script's opening comment is its help text.
show_help_if_asked() {
  if [[ ${1-} == --help || ${1-} == -h ]]; then
    sed -n '1d; /^#/!q; s/^# \{0,1\}//p' "$0"
    exit 0
  fi
}
