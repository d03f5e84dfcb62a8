#!/bin/sh
# usage: commands.sh BIN-FOLDER APP
#
# Command lines written against release 1.0. Each must end as it does here.
set -eu
PATH=$1:$PATH
app=$2

ends_with() {
  expected=$1 status=0
  shift
  "$@" >/dev/null 2>&1 || status=$?
  [ "$status" = "$expected" ] || { echo "status $status: $*" >&2 && exit 1; }
}

lineprof --version | grep -q '^lineprof [0-9]'
lineprof run -q -o one --engine dispatch --clock wall --memory --rate 2000 \
  --listing one.txt --delay 0 --every 60 --max-sources 100 --max-depth 100 \
  --max-paths 100 "$app"
lineprof run --quiet --out unused --wrapped --signal USR2 "$app"
LINEPROF=out=two,quiet,engine=dispatch,clock=wall,memory lineprof-lua "$app"
LINEPROF=1 lineprof-lua "$app" 2>/dev/null
lineprof exec -q -o three -- lineprof-lua "$app"
lineprof merge -o both one two

for format in listing functions tree bytecode json callgrind pprof speedscope \
  folded lcov dprof; do
  lineprof report --format "$format" -o "view.$format" one two
  test -s "view.$format"
done
ends_with 0 lineprof report --all --top 3 --threshold 5 --color never both
ends_with 0 lineprof report --include '*.lua' --exclude vendor both
ends_with 0 lineprof report -f functions --sort calls --function square both

ends_with 0 lineprof diff --fail-above 1 one two
ends_with 1 lineprof diff --fail-above 50 one both
ends_with 2 lineprof diff one missing
