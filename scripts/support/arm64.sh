# shellcheck shell=bash
# A small arm64 system, to build and test in. Debian's packages are unpacked
# under $sysroot and not installed, so the machine's own stay as they are.
# shellcheck disable=SC2154 # The caller sets sysroot, and common.sh root.

arm64_sysroot_packages=(
  libc6 libgcc-s1 libstdc++6 libjansson4 libjansson-dev zlib1g zlib1g-dev
  libcmocka0 libcmocka-dev libreadline8 libtinfo6
  lua5.1 lua5.2 lua5.3 lua5.4 liblua5.4-0 liblua5.4-dev lua-filesystem lua-lpeg
  luajit2 libluajit2-5.1-2
)

# Debian 12's qemu-user aborts when the child of a program with threads starts a
# thread. That of this suite does not, and is static, so it runs on any release.
emulator_suite=trixie

# These two work in a scratch directory.
unpack_emulator() {
  prepare_apt emulator "$emulator_suite" "$(dpkg --print-architecture)"
  apt-get -c emulator/apt.conf download qemu-user &&
    dpkg-deb --fsys-tarfile qemu-user_*.deb |
    tar -x -C "$sysroot" --strip-components 3 ./usr/bin/qemu-aarch64 &&
    rm qemu-user_*.deb
}

unpack_arm64_packages() {
  local package
  prepare_apt arm64 '' arm64
  apt-get -c arm64/apt.conf download "${arm64_sysroot_packages[@]}" || return
  for package in *.deb; do
    dpkg-deb --extract "$package" "$sysroot" || return
  done
}

# A link that starts at / would lead to the machine's own file.
keep_links_inside() {
  local link
  find "$sysroot" -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfn "$sysroot$(readlink -- "$link")" "$link"
  done
}

build_emulation_tools() {
  local options=(-O2 -D_GNU_SOURCE -Wall -Wextra -Werror)
  gcc "${options[@]}" -static "-DSYSROOT=\"$sysroot\"" \
    "$root/tests/emulation/launcher.c" -o "$sysroot/launcher" &&
    aarch64-linux-gnu-gcc "${options[@]}" -fPIC -fvisibility=hidden -c \
      "$root/tests/emulation/memory.c" -o "$sysroot/memory.o"
}

# A compiler that finds the sysroot's headers and libraries after its own. Its
# name tells CMake which linker goes with it.
make_arm64_compiler() {
  local folder=aarch64-linux-gnu
  cat >"$sysroot/$folder-gcc" <<END && chmod +x "$sysroot/$folder-gcc"
#!/bin/sh
exec aarch64-linux-gnu-gcc -idirafter $sysroot/usr/include \\
  -idirafter $sysroot/usr/include/$folder \\
  -Wl,-rpath-link,$sysroot/usr/lib/$folder:$sysroot/lib/$folder "\$@"
END
}

is_arm64_program() {
  [[ $(od -An -tx1 -j 18 -N 2 "$1") == ' b7 00' ]]
}

# Puts the launcher in the place of each arm64 program in the given folders.
add_launchers() {
  local file
  find "$@" -name CMakeFiles -prune -o -name scratch -prune -o -type f \
    -perm -u+x ! -name '*.arm64' ! -name '*.so' ! -name '*.so.*' -print0 |
    while IFS= read -r -d '' file; do
      if is_arm64_program "$file"; then
        mv "$file" "$file.arm64" && cp "$sysroot/launcher" "$file" &&
          truncate --size 1M "$file" && cat "$file.arm64" >>"$file" || exit
      fi
    done
}

make_arm64_sysroot() {
  unpack_emulator && unpack_arm64_packages && keep_links_inside &&
    make_arm64_compiler && build_emulation_tools &&
    cp /usr/include/{uthash,utlist}.h "$sysroot/usr/include/" &&
    add_launchers "$sysroot/usr/bin"
}
