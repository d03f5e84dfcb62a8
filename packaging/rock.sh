#!/bin/sh
# usage: packaging/rock.sh ROCK-FOLDER MODULE-FOLDER COMPILER [FLAG...]
#
# The rockspec's build: the Lua module alone, without CMake.
set -eu
rock=$1
modules=$2
shift 2

objects=$(mktemp -d)
trap 'rm -rf "$objects"' EXIT

# As in lineprof_inline_across, gcc inlines the core's events into the hook.
across=-flto linking=-flto-partition=one
if "$1" -dM -E - </dev/null | grep -q __clang__; then
  across=-fno-lto linking=-fno-lto
fi

# The headers that the flags lead to say which Lua this is for.
number=$(printf '#include <lua.h>\nLUA_VERSION_NUM\n' | "$@" -E -P - | tail -n 1)
# shellcheck disable=SC2004 # Since Lua 5.5 it is an expression.
version=5.$((($number) % 100))
if [ ! -d "hosts/lua/vm/$version" ]; then
  echo "lineprof does not support Lua $version" >&2
  exit 1
fi
case $version in
5.[123]) family=classic ;;
*) family=modern ;;
esac

# It takes every file but those for the command, for reading profiles and for
# the wired Lua, so that there is no second list of sources to keep up.
for file in core/*/*.c hosts/lua/*/*.c hosts/lua/*/*/*.c; do
  case $file in
  */unwired.c | */vm/"$version"/* | */vm/"$family"/*) mode=-fno-lto ;;
  hosts/lua/vm/*/*) continue ;;
  core/compare/* | core/shared/*) continue ;;
  hosts/lua/wired/* | */engines/dispatch/*) continue ;;
  */profile/decode.c | */profile/load.c | */profile/validate.c) continue ;;
  */events.c | */intervals.c | */heap.c | */hook.c | */tracer.c) mode=$across ;;
  *) mode=-fno-lto ;;
  esac
  case $file in
  core/*) headers=-Icore ;;
  *) headers=-Ihosts/lua ;;
  esac
  "$@" -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden "$mode" -Iinclude \
    "$headers" -c "$file" -o "$objects/$(echo "$file" | tr / _).o"
done

mkdir -p "$modules" "$rock/doc" "$rock/annotations"
"$@" -shared "$linking" -o "$modules/lineprof.so" "$objects"/*.o \
  -pthread -ldl -lm -Wl,-z,nodelete \
  -Wl,--version-script=hosts/lua/api/exports.map
cp LICENSE NOTICES.md "$rock/doc"
cp hosts/lua/annotations/lineprof.lua "$rock/annotations"
