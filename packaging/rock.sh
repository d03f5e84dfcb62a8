#!/bin/sh
# usage: packaging/rock.sh ROCK-FOLDER MODULE-FOLDER COMPILER [FLAG...]
#
# The rockspec's build: the Lua module alone, without CMake.
set -eu
rock=$1
modules=$2
shift 2

# It takes every file but those for the command, for reading profiles and for
# the wired Lua, so that there is no second list of sources to keep up.
for file in core/*/*.c hosts/lua/*.c hosts/lua/*/*.c; do
  case $file in
  core/cli/* | core/compare/* | hosts/lua/dispatch/*) ;;
  core/profile/decode.c | core/profile/load.c | core/profile/validate.c) ;;
  *) set -- "$@" "$file" ;;
  esac
done

# This inlines the core into the hook, which runs at every line. clang would
# need a linker plug-in for it.
if ! "$1" -dM -E - </dev/null | grep -q __clang__; then
  set -- "$@" -flto=auto
fi

mkdir -p "$modules" "$rock/doc" "$rock/annotations"
"$@" -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden \
  -Iinclude -Icore -Ihosts/lua -include hosts/lua/vm/version.h \
  -shared -Wl,-z,nodelete -Wl,--version-script=hosts/lua/stock/exports.map \
  -pthread -ldl -lm -o "$modules/lineprof.so"
cp LICENSE NOTICES.md "$rock/doc"
cp hosts/lua/annotations/lineprof.lua "$rock/annotations"
