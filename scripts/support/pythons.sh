# shellcheck shell=bash
# Installs each supported Python from conda-forge, under the build directory.
# Only the tests and the benchmark use them.
# shellcheck disable=SC2154 # common.sh sets the directories.

python_versions=(3.11 3.12 3.13 3.14)

install_python() {
  local prefix=$1 packages=("python=$2" pip greenlet line_profiler)
  [[ $2 != "${python_versions[-1]}" ]] || packages+=(ipython pytest)
  say "installing with micromamba, in $prefix: ${packages[*]}"
  quietly micromamba create --yes --prefix "$prefix" --override-channels \
    --channel conda-forge --no-pyc "${packages[@]}" ||
    die "micromamba could not install Python $2"
  touch "$prefix/.installed"
}

# Prints the option that has CMake build the host for all of them.
require_pythons() {
  local version prefix pythons=''
  if ! have micromamba; then
    say "only python3 is used; put micromamba on PATH for the other versions"
    echo -DLINEPROF_PYTHONS=python3
    return
  fi
  for version in "${python_versions[@]}"; do
    prefix=$build_directory/tools/python$version
    [[ -e $prefix/.installed ]] || install_python "$prefix" "$version"
    pythons+=${pythons:+;}$prefix/bin/python3
  done
  echo "-DLINEPROF_PYTHONS=$pythons"
}
