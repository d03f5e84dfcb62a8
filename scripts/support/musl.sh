# shellcheck shell=bash
# A small system on musl, to build and test in. Debian has the C library and its
# compiler, but no other library for it, so those are built from their source.
# Each function works in a scratch directory, and installs under $sysroot.
# shellcheck disable=SC2154 # The caller sets sysroot.

# A loader reads its search path from ../etc, so a copy of it finds libraries as
# an installed system's does, and programs need no path of their own.
make_musl_compiler() {
  local name=${MACHTYPE%%-*} folder
  mkdir -p "$sysroot"/{bin,etc,include,lib/pkgconfig}
  cp "/lib/ld-musl-$name.so.1" "$sysroot/lib/"
  echo "$sysroot/lib" >"$sysroot/etc/ld-musl-$name.path"
  for folder in linux asm-generic "$name-linux-gnu/asm" uthash.h utlist.h; do
    ln -s "/usr/include/$folder" "$sysroot/include/"
  done
  sed "s|-dynamic-linker /|-L$sysroot/lib -rpath-link $sysroot/lib &${sysroot#/}/|
    s|-nostdinc|& -isystem $sysroot/include|" \
    "/usr/lib/$name-linux-musl/musl-gcc.specs" >"$sysroot/etc/gcc.specs"
  printf '#!/bin/sh\nexec gcc "$@" -specs %s\n' "$sysroot/etc/gcc.specs" \
    >"$sysroot/bin/cc"
  printf '#!/bin/sh\nPKG_CONFIG_LIBDIR=%s exec %s "$@"\n' \
    "$sysroot/lib/pkgconfig" "$(command -v pkg-config)" >"$sysroot/bin/pkg-config"
  chmod +x "$sysroot"/bin/{cc,pkg-config}
}

# A mirror may lack the source of an update, and then the release's will do.
unpack_source_package() {
  local fetch=(apt-get -c own/apt.conf source --download-only) suite
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  { "${fetch[@]}" "$1" || "${fetch[@]}" "$1/$suite"; } &&
    dpkg-source --extract "$1"_*.dsc "$1"
}

# Builds the source package $1 with CMake, and any options.
build_musl_library() {
  unpack_source_package "$1" &&
    cmake -S "$1" -B "$1.build" -DCMAKE_C_COMPILER="$sysroot/bin/cc" \
      -DCMAKE_C_FLAGS=-O1 -DCMAKE_INSTALL_PREFIX="$sysroot" \
      -DCMAKE_INSTALL_LIBDIR=lib "${@:2}" &&
    cmake --build "$1.build" --parallel "$processors" --target install
}

build_musl_zlib() {
  unpack_source_package zlib && (
    cd zlib && CC=$sysroot/bin/cc CFLAGS=-O1 ./configure --prefix="$sysroot" &&
      make -j "$processors" install
  )
}

# Builds version $1 from the folder $2 as a shared library, an interpreter and a
# compiler, under Debian's names.
build_musl_lua() {
  local headers=$sysroot/include/lua$1 library=liblua$1.so files options
  mkdir -p "$headers" "lua$1" && cp "$2"/{lua,luaconf,lualib,lauxlib}.h "$headers"
  echo '#define DEB_HOST_MULTIARCH ""' >"$headers/lua$1-deb-multiarch.h"
  mapfile -t files < <(lua_library_files "$2")
  mapfile -t options < <(lua_compatibility_options "$1")
  # Before 5.4, LUA_USE_LINUX would demand readline.
  local compile=("$sysroot/bin/cc" -O2 -fPIC -DLUA_USE_POSIX -DLUA_USE_DLOPEN
    -I "$headers" "${options[@]}")
  (cd "lua$1" && "${compile[@]}" -c "${files[@]}") &&
    "${compile[@]}" -shared "-Wl,-soname,$library.0" "lua$1"/*.o \
      -o "$sysroot/lib/$library.0" &&
    ln -s "$library.0" "$sysroot/lib/$library" &&
    "${compile[@]}" -Wl,-E "$2/lua.c" "lua$1"/*.o -o "$sysroot/bin/lua$1" &&
    "${compile[@]}" "$2"/{luac,print}.[c] "lua$1"/*.o -o "$sysroot/bin/luac$1" &&
    printf '%s\n' "Name: Lua" "Description: Lua" "Version: $1" \
      "Cflags: -I$headers" "Libs: -L$sysroot/lib -llua$1" \
      >"$sysroot/lib/pkgconfig/lua$1.pc"
}

# The unwinder that comes with Debian's gcc needs glibc.
build_musl_luajit() {
  unpack_source_package luajit2 &&
    make -C luajit2 -j "$processors" install PREFIX="$sysroot" HOST_CC=gcc \
      CC="$sysroot/bin/cc" XCFLAGS=-DLUAJIT_NO_UNWIND LDCONFIG=true &&
    cp luajit2/src/luajit "$sysroot/bin/"
}

# The C modules that the specs' programs use. Debian has none for Lua 5.5.
build_musl_modules() {
  [[ $1 != 5.5 ]] || return 0
  local folder=$sysroot/lib/lua/$1
  local compile=("$sysroot/bin/cc" -O1 -shared -fPIC -I "$sysroot/include/lua$1")
  mkdir -p "$folder" &&
    "${compile[@]}" lua-filesystem/src/lfs.c -o "$folder/lfs.so" &&
    "${compile[@]}" lua-lpeg/lp*.c -o "$folder/lpeg.so"
}

# Takes the versions of Lua, whose sources have been fetched.
make_musl_sysroot() {
  local version
  shopt -s nullglob
  prepare_apt own
  make_musl_compiler && build_musl_zlib && build_musl_luajit &&
    build_musl_library jansson -DJANSSON_BUILD_SHARED_LIBS=ON \
      -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON &&
    build_musl_library cmocka -DWITH_EXAMPLES=OFF &&
    unpack_source_package lua-filesystem && unpack_source_package lua-lpeg ||
    return
  for version; do
    build_musl_lua "$version" "$(fetched_lua_source "$version")/src" &&
      build_musl_modules "$version" || return
  done
}

# The specs give `lineprof exec` the machine's own sh, which must then load the
# library that it preloads from the folder $1. musl never opens this name.
let_glibc_tools_preload() {
  ln -sf "$(gcc -print-file-name=libc.so.6)" "$1/libc.so"
}
