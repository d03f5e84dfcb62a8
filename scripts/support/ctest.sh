# shellcheck shell=bash
# Runs tests. An overloaded hypervisor stops a processor for a tenth of a second
# at a time, which is as long as some tests sample for. So where the kernel
# reports that, and only there, the tests that failed are measured once more.

# Hundredths of a second that a hypervisor has kept from this machine.
stolen_time() {
  awk '$1 == "cpu" { print $9 }' /proc/stat
}

# No stall explains these.
has_crashed() {
  grep -Eq 'Sanitizer|runtime error:|Exception:|Timeout' "$1"
}

# usage: run_tests BUILD-DIRECTORY [CTEST-OPTION...]
run_tests() (
  cd "$1" || return
  shift
  local options=(--output-on-failure --no-tests=error) log=$PWD/ctest.log
  local started=$SECONDS stolen
  stolen=$(stolen_time)
  ! ctest "${options[@]}" --output-log "$log" "$@" || return 0
  stolen=$(($(stolen_time) - stolen))
  ((stolen > 100 && stolen > SECONDS - started)) || return 1
  ! has_crashed "$log" || return 1
  say "the machine was stalled for $((stolen / 100)) s during the tests," \
    "so those that failed run once more, one at a time"
  ctest "${options[@]}" --rerun-failed
)
