# shellcheck shell=bash
# Gets the source of Lua, from which the dispatch engine is compiled. Debian's
# comes first: its patches carry the system's module paths and security fixes.

lua_release=lua-5.4.4.tar.gz
lua_release_sha256=164c7849653b80ae67bec4b7473b884bf5cc8d2dca05653475ec2ed27b9ebf61

# Prints the path that an apt setting names. The suffix is f or d, for a file
# or a directory.
apt_path() {
  local path=''
  eval "$(apt-config shell path "$1")"
  printf '%s\n' "$path"
}

# Copies the machine's sources into a directory, each turned into deb-src.
write_source_lists() {
  local destination=$1 parts file number=0
  parts=$(apt_path Dir::Etc::sourceparts/d)
  for file in "$(apt_path Dir::Etc::sourcelist/f)" "$parts"/*.{list,sources}; do
    [[ -r $file ]] || continue
    number=$((number + 1))
    if [[ $file == *.sources ]]; then
      sed -E 's/^Types:.*/Types: deb-src/I' "$file" \
        >"$destination/$number.sources"
    else
      sed -En 's/^[[:space:]]*deb[[:space:]]/deb-src /p' "$file" \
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

# Each fetch_ function works in the current directory and leaves "lua" there.
fetch_debian_source() {
  have apt-get && have dpkg-source || return 1
  say "fetching the source package lua5.4"
  mkdir -p sources lists/partial cache/archives/partial
  write_source_lists sources
  write_apt_configuration "$PWD" >apt.conf
  # A third-party archive with no source index fails the update, harmlessly.
  apt-get -c apt.conf update >update.log 2>&1 </dev/null || true
  if ! quietly apt-get -c apt.conf source --download-only lua5.4; then
    cat update.log >&2
    return 1
  fi
  quietly dpkg-source --extract lua5.4_*.dsc lua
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
  say "fetching $lua_release from lua.org"
  download "https://www.lua.org/ftp/$lua_release" "$lua_release" || return 1
  if [[ $(cmake -E sha256sum "$lua_release") != "$lua_release_sha256 "* ]]; then
    say "$lua_release does not have the expected SHA-256"
    return 1
  fi
  rm -rf lua
  tar -xzf "$lua_release" && mv "${lua_release%.tar.gz}" lua
}

# Unpacks Lua's source as the directory $1, which appears only when whole.
fetch_lua_source() (
  destination=$1
  scratch=$(mktemp -d) || exit
  trap 'rm -rf "$scratch"' EXIT
  # When root runs apt, it downloads as another user, who must be let in.
  chmod 755 "$scratch"
  cd "$scratch" || exit
  fetch_debian_source || fetch_release || exit
  rm -rf "$destination.partial"
  mv lua "$destination.partial" && mv "$destination.partial" "$destination"
)
