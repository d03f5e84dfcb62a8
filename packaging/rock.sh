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

# compile GROUP FILE COMPILER [FLAG...] adds an object to a group of them.
compile() {
  object=$objects/$1/$(echo "$2" | tr / _).o file=$2
  mkdir -p "$objects/$1"
  shift 2
  case $file in
  */record/events.c | */intervals.c | */heap.c | */hook.c | */tracer.c) mode=$across ;;
  *) mode=-fno-lto ;;
  esac
  "$@" -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden "$mode" -Iinclude \
    -c "$file" -o "$object"
}

# link GROUP MODULE EXPORTS COMPILER [FLAG...] adds the core to that group.
link() {
  group=$1 module=$modules/$2 exports=$3
  shift 3
  mkdir -p "$(dirname "$module")"
  "$@" -shared "$linking" -o "$module" "$objects/core"/*.o \
    "$objects/$group"/*.o -pthread -ldl -lm -Wl,-z,nodelete \
    -Wl,--version-script="$exports"
}

# It takes every file but those for the command, for reading profiles and for
# the wired Lua, so that there is no second list of sources to keep up.
for file in core/*/*.c; do
  case $file in
  core/compare/* | core/shared/*) ;;
  */profile/decode.c | */profile/load.c | */profile/validate.c) ;;
  *) compile core "$file" "$@" -Icore ;;
  esac
done
for file in hosts/lua/*/*.c hosts/lua/*/*/*.c; do
  case $file in
  */unwired.c | */vm/"$version"/* | */vm/"$family"/*) ;;
  hosts/lua/vm/*/* | hosts/lua/wired/* | */engines/dispatch/*) continue ;;
  esac
  compile lua "$file" "$@" -Ihosts/lua
done
link lua lineprof.so hosts/lua/api/exports.map "$@"

# LuaJIT takes its modules from the tree of Lua 5.1.
if [ "$version" = 5.1 ]; then
  for file in hosts/luajit/*/*.c hosts/luajit/*/*/*.c \
    $(sed 's|^|hosts/lua/|' hosts/luajit/shared.txt); do
    case $file in
    hosts/luajit/exec/*) ;;
    *) compile luajit "$file" "$@" -Ihosts/luajit -Ihosts/lua ;;
    esac
  done
  link luajit lineprof/jit.so hosts/luajit/exports.map "$@"
fi

mkdir -p "$rock/doc" "$rock/annotations"
cp LICENSE NOTICES.md "$rock/doc"
cp hosts/lua/annotations/lineprof.lua "$rock/annotations"
