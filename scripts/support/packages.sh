# shellcheck shell=bash
# Every Debian package that the project uses, and how missing ones are added.

build_packages=(
  build-essential cmake pkg-config uthash-dev libjansson-dev liblua5.4-dev
  lua5.4 libreadline-dev
  zlib1g-dev # compresses the export for pprof
  libjs-codemirror # highlights source in the HTML report
)

test_packages=(
  libcmocka-dev lua-busted lua-dkjson lua-filesystem lua-lpeg
  lua-check lua-penlight # the real program that the tests profile, and its input
  bsdutils # has `script`, which gives a program a terminal
  luajit2
  lua5.1 lua5.2 lua5.3 # what `lineprof run` falls back to
  faketime # shows programs a false clock
  locales # has the source of one with a decimal comma
  libcap2-bin # gives a program file capabilities
  strace # is the debugger that attach finds in its way
)

# For the tests with the CTest label "heavy".
heavy_packages=(
  chromium firefox-esr fonts-dejavu-core # open the HTML report
  valgrind golang-go libdevel-nytprof-perl lcov libdevel-dprof-perl # read exports
  prosody lua-cqueues lua-luv lua-socket lighttpd lighttpd-modules-lua # hosts
  haproxy pandoc mpv texlive-binaries # hosts on other versions of Lua
  python3-dev # builds the Python host
  luarocks zip git man-db dpkg-dev file lintian # make and read the packages
  liblua5.1-0-dev liblua5.2-dev liblua5.3-dev # for the rock of each version
  neovim nginx libnginx-mod-http-lua love wrk # hosts on LuaJIT
  redis-server # has a static Lua, to attach to
)

# For the benchmark's section of that name.
server_packages=(haproxy lighttpd lighttpd-modules-lua lua-socket wrk)

# For the benchmark's section on attach, which needs a fine clock.
attach_packages=(lua-socket)

# For the benchmark's section on LuaJIT.
luajit_packages=(luajit2 nginx libnginx-mod-http-lua lua-socket wrk)

lint_packages=(
  clang-format clang-tidy git lua5.4 lua-check shellcheck flake8 mypy
)

deb_packages=(dpkg-dev file)

portability_packages=(clang man-db luajit2)

musl_packages=(musl-tools dpkg-dev)

arm64_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

fuzz_packages=(clang libclang-rt-dev)

packages_in_group() {
  case $1 in
  build) echo "${build_packages[*]}" ;;
  test) echo "${test_packages[*]}" ;;
  heavy) echo "${heavy_packages[*]-}" ;;
  server) echo "${server_packages[*]}" ;;
  luajit) echo "${luajit_packages[*]}" ;;
  attach) echo "${attach_packages[*]}" ;;
  lint) echo "${lint_packages[*]}" ;;
  deb) echo "${deb_packages[*]}" ;;
  portability) echo "${portability_packages[*]}" ;;
  musl) echo "${musl_packages[*]}" ;;
  arm64) echo "${arm64_packages[*]}" ;;
  fuzz) echo "${fuzz_packages[*]}" ;;
  *) die "there is no package group called '$1'" ;;
  esac
}

is_installed() {
  dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null |
    grep -qx installed
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

# A package starts its service through one of two commands. Putting harmless
# ones first on dpkg's path prevents that, and changes nothing on the system.
install_without_services() {
  local stand_ins status=0
  stand_ins=$(mktemp -d)
  ln -s /bin/true "$stand_ins/invoke-rc.d"
  ln -s /bin/true "$stand_ins/deb-systemd-invoke"
  quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes \
    --no-install-recommends --no-remove -o DPkg::Lock::Timeout=120 \
    -o "DPkg::Path=$stand_ins:/usr/sbin:/usr/bin:/sbin:/bin" "$@" || status=$?
  rm -r "$stand_ins"
  return "$status"
}

install_packages() {
  local advice="as root, run: apt-get install $*"
  ((EUID == 0)) || have sudo || die "packages are missing; $advice"
  say "installing with apt-get: $*"
  # One broken third-party source fails the update, yet Debian's lists arrive.
  quietly as_root apt-get update || say "going on with the lists at hand"
  install_without_services "$@" || die "the installation failed; $advice"
}

# Installs what is missing from the named groups. Without apt, CMake and the
# tests report what they lack.
require_packages() {
  have apt-get && have dpkg-query || return 0
  local group package missing=()
  for group; do
    for package in $(packages_in_group "$group"); do
      if [[ " ${missing[*]-} " != *" $package "* ]] &&
        ! is_installed "$package"; then
        missing+=("$package")
      fi
    done
  done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}
