# shellcheck shell=bash
# Installs the tools in package-lock.json, under the build directory so that
# the source tree stays clean. Only tests and linters use them.
# shellcheck disable=SC2154 # common.sh sets the directories.

node_modules=$build_directory/npm/node_modules

# Node.js often comes from elsewhere, in a package that conflicts with Debian's
# npm. So the commands are looked for, and not the packages.
require_node() {
  local missing=()
  have node || missing+=(nodejs)
  have npm || missing+=(npm)
  ((${#missing[@]} > 0)) || return 0
  have apt-get || die "install Node.js 18.18 or later, with npm"
  install_packages "${missing[@]}"
}

require_node_modules() {
  local prefix=${node_modules%/*}
  local installed=$node_modules/.installed-lock.json
  require_node
  cmp -s "$root/package-lock.json" "$installed" && return
  say "installing with npm, in $prefix: the tools in package.json"
  mkdir -p "$prefix"
  cp "$root/package.json" "$root/package-lock.json" "$prefix"
  (cd "$prefix" && quietly npm ci --include=dev --ignore-scripts --no-audit \
    --no-fund) || die "npm could not install the tools in package.json"
  cp "$root/package-lock.json" "$installed"
}
