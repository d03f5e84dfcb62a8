# shellcheck shell=bash
# Gets the source of Lua, from which the dispatch engine is compiled. Debian's
# comes first: its patches carry the system's module paths and security fixes.

# The release to fetch where the system has no source package, and its SHA-256.
declare -A lua_releases=(
  [5.1]="5.1.5 2640fc56a795f29d28ef15e13c34a47e223960b0240e8cb0a82d9b0738695333"
  [5.2]="5.2.4 b9e2e4aad6789b3b63a056d442f7b39f0ecfca3ae0f1fc0ae4e9614401b69f4b"
  [5.3]="5.3.6 fc5fd69bb8736323f026672b1b7235da613d7177e72558893a0bdcd320466d60"
  [5.4]="5.4.4 164c7849653b80ae67bec4b7473b884bf5cc8d2dca05653475ec2ed27b9ebf61"
  [5.5]="5.5.1 1c4b4068d67061f2a2231ad2b5422e77acea1487ea9890f6320af614f4373dce"
)

# The Debian suite that has the releases which the stable one lacks.
newer_suite=forky

# shellcheck disable=SC2154 # common.sh sets build_directory and root.
sources_directory=${LINEPROF_SOURCES_DIR:-$build_directory}
[[ $sources_directory == /* ]] || sources_directory=$PWD/$sources_directory

# Prints the versions that the host has a folder for.
lua_versions() {
  local folder
  # shellcheck disable=SC2154
  for folder in "$root"/hosts/lua/vm/5.*/; do
    basename -- "$folder"
  done
}

# Prints the name of the variable, of the environment and of CMake, that gives
# a version's source.
lua_source_variable() {
  local suffix=${1#5.4}
  echo "LINEPROF_LUA${suffix/./}_SOURCE"
}

# Prints the folder in which a version's source is kept once it is fetched.
fetched_lua_source() {
  local suffix=${1#5.4}
  printf '%s\n' "$sources_directory/lua-source$suffix"
}

# Prints the C files in the folder $1 that make up Lua's library.
lua_library_files() {
  local file
  for file in "$1"/l*.c; do
    [[ $file =~ /(lua|luac|ltests)[.]c$ ]] || printf '%s\n' "$file"
  done
}

# Prints the compiler's options that make a version as compatible as its wired
# twin, one on each line.
lua_compatibility_options() {
  grep -A 1 "^lineprof_describe_lua($1 " "$root/hosts/lua/versions.cmake" |
    grep -Eo 'LUA_COMPAT_\w+' | sed 's/^/-D/'
}

# Prints the path that an apt setting names. The suffix is f or d, for a file
# or a directory.
apt_path() {
  local path=''
  eval "$(apt-config shell path "$1")"
  printf '%s\n' "$path"
}

# Copies the machine's sources into a directory, each turned into the type $2.
write_source_lists() {
  local destination=$1 parts file number=0
  parts=$(apt_path Dir::Etc::sourceparts/d)
  for file in "$(apt_path Dir::Etc::sourcelist/f)" "$parts"/*.{list,sources}; do
    [[ -r $file ]] || continue
    number=$((number + 1))
    if [[ $file == *.sources ]]; then
      sed -E "s/^Types:.*/Types: $2/I" "$file" \
        >"$destination/$number.sources"
    else
      sed -En "s/^[[:space:]]*deb[[:space:]]/$2 /p" "$file" \
        >"$destination/$number.list"
    fi
  done
}

# apt keeps the machine's proxies and keys, and writes only under $1. The hooks
# that follow an update are dropped, because they tend the system's own lists.
write_apt_configuration() {
  cat <<END
Dir::Etc::sourcelist "/dev/null";
Dir::Etc::sourceparts "$1/sources";
Dir::State::lists "$1/lists";
Dir::Cache "$1/cache";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
}

# Gives the source lists in a directory another suite.
change_suite() {
  local file
  for file in "$1"/*; do
    sed -Ei "s/^Suites:.*/Suites: $2/I
      s/^(deb[-a-z]* +(\[[^]]*\] +)?[^ ]+ +)[^ ]+/\1$2/" "$file"
  done
}

# Sets apt up in the directory $1, once, for the machine's own suite or for $2.
# It lists source packages, or else those of the architecture $3.
prepare_apt() {
  [[ ! -d $1 ]] || return 0
  mkdir -p "$1"/{sources,lists/partial,cache/archives/partial}
  write_source_lists "$1/sources" "$([[ -n ${3-} ]] && echo deb || echo deb-src)"
  [[ -z ${2-} ]] || change_suite "$1/sources" "$2"
  write_apt_configuration "$PWD/$1" >"$1/apt.conf"
  [[ -z ${3-} ]] || printf '%s\n' "APT::Architecture \"$3\";" \
    '#clear APT::Architectures;' 'Dir::State::status "/dev/null";' >>"$1/apt.conf"
  # A third-party archive with no source index fails the update, harmlessly.
  apt-get -c "$1/apt.conf" update >>fetch.log 2>&1 </dev/null || true
}

# Each fetch_ function takes a version, works in the current directory, and
# leaves "lua" there.
fetch_debian_source() {
  have apt-get && have dpkg-source || return 1
  prepare_apt own
  apt-get -c own/apt.conf source --download-only "lua$1" &&
    dpkg-source --extract "lua$1"_*.dsc lua
}

# Unpacks the tarball $2, if it is the release that is pinned for version $1.
unpack_release() {
  local release sha256
  read -r release sha256 <<<"${lua_releases[$1]}"
  if [[ $(cmake -E sha256sum "$2") != "$sha256 "* ]]; then
    say "$2 does not have the expected SHA-256"
    return 1
  fi
  rm -rf lua
  tar -xzf "$2" && mv "lua-$release" lua
}

# Only the release's own tarball is taken: that suite's patches keep changing.
fetch_from_newer_suite() {
  have apt-get || return 1
  prepare_apt newer "$newer_suite"
  apt-get -c newer/apt.conf source --download-only --tar-only "lua$1" &&
    unpack_release "$1" "lua$1_${lua_releases[$1]%% *}.orig.tar.gz"
}

download() {
  if have curl; then
    curl --fail --silent --show-error --location --connect-timeout 20 \
      --output "$2" "$1"
  else
    wget --quiet --timeout 20 --tries 2 --output-document "$2" "$1"
  fi
}

fetch_release() {
  local tarball=lua-${lua_releases[$1]%% *}.tar.gz
  download "https://www.lua.org/ftp/$tarball" "$tarball" &&
    unpack_release "$1" "$tarball"
}

# Unpacks a version's source as the directory $2, which appears only when whole.
fetch_lua_source() {
  say "fetching the source of Lua $1"
  if ! { fetch_debian_source "$1" || fetch_from_newer_suite "$1" ||
    fetch_release "$1"; } >>fetch.log 2>&1 </dev/null; then
    cat fetch.log >&2
    : >fetch.log
    return 1
  fi
  rm -rf "$2.partial"
  mv lua "$2.partial" && mv "$2.partial" "$2"
}

# Fetches what it can of the given versions. They share apt's lists.
fetch_lua_sources() (
  scratch=$(mktemp -d) || exit
  trap 'rm -rf "$scratch"' EXIT
  # When root runs apt, it downloads as another user, who must be let in.
  chmod 755 "$scratch"
  cd "$scratch" || exit
  for version; do
    fetch_lua_source "$version" "$(fetched_lua_source "$version")" || true
  done
)
