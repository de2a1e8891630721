# shellcheck shell=bash
# Sourced by the other scripts. Provides whatever this machine lacks, from Debian's packages:
# ordinary ones are installed, and those too new for Debian 12 are unpacked into .deps/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

declare -A debian_package=(
  [CLI11]=libcli11-dev [HDF5]=libhdf5-dev [MPI]="libopenmpi-dev openmpi-bin libhdf5-openmpi-dev"
  [GTest]="libgtest-dev libgmock-dev" [METIS]=libmetis-dev [RapidJSON]=rapidjson-dev
  [benchmark]=libbenchmark-dev [LAPACK]=libopenblas-openmp-dev [c++]=g++ [ninja]=ninja-build
)

give_up() {
  echo "setup: $1" >&2
  echo "setup: install what is missing yourself, with Spack for instance, and name its folder" \
    "in CMAKE_PREFIX_PATH" >&2
  exit 1
}

# install_packages NAME...: each NAME is a key of debian_package or a package's own name.
install_packages() {
  (($#)) || return 0
  command -v apt-get >/dev/null || give_up "missing, and there is no apt-get: $*"
  local name words packages=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for name; do
    read -ra words <<<"${debian_package[$name]:-$name}"
    packages+=("${words[@]}")
  done
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "setup: installing ${packages[*]}" >&2
  # One unreachable third-party source fails the update, though Debian's own lists arrived.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null ||
    give_up "could not install ${packages[*]}"
}

need_programs() {
  local program missing=()
  for program; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  install_packages "${missing[@]}"
}

# private_apt ARGUMENT...: apt-get on Debian's newer suites, with all of its state in .deps/apt.
private_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$deps/apt/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$deps/apt/lists" -o Dir::State::Status=/dev/null \
    -o Dir::Cache="$deps/apt/cache" -o APT::Sandbox::User="$(id -un)" \
    -o Acquire::Languages=none "$@" >&2
}

update_private_apt() {
  [[ -z ${private_apt_is_current:-} ]] || return 0
  local suite keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  [[ -f $keyring ]] || give_up "Kokkos 4.7 or newer is missing, and this is not Debian"
  # The keys that sign the newer suites come with updates of this package.
  [[ -f ${keyring/keyring.gpg/trixie-automatic.gpg} ]] || install_packages debian-archive-keyring
  local mirror=${TORSOR_DEBIAN_MIRROR:-}
  # shellcheck disable=SC2016 # apt expands $(REPO_URI)
  [[ -n $mirror ]] || mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
    grep -m 1 '/debian/\?$') || give_up "apt knows no Debian mirror: set TORSOR_DEBIAN_MIRROR"
  mkdir -p "$deps/apt/lists/partial" "$deps/apt/cache"
  for suite in trixie sid experimental; do
    echo "deb [signed-by=$keyring] $mirror $suite main"
  done >"$deps/apt/sources.list"
  private_apt update || give_up "could not read the package lists"
  private_apt_is_current=yes
}

# unpack FOLDER PACKAGE/SUITE...
unpack() {
  local folder=$1 archive
  shift
  echo "setup: unpacking $* into $folder" >&2
  update_private_apt
  mkdir -p "$folder"
  (cd "$folder" && private_apt download "$@") || give_up "could not download $*"
  for archive in "$folder"/*.deb; do
    dpkg -x "$archive" "$folder"
    rm "$archive"
  done
}

unpack_Kokkos() {
  local prefix=$1 lib targets
  update_private_apt
  unpack "$prefix" libkokkos-dev/sid "$(kokkos_runtime_package)/sid"
  lib=$prefix/usr/lib/$(c++ -print-multiarch)
  targets=$lib/cmake/Kokkos/KokkosTargets.cmake
  # The package's targets name an absolute folder, and two archives that it leaves out.
  # shellcheck disable=SC2016 # CMake expands the variable
  sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$targets"
  ar rc "$lib/libkokkosalgorithms.a"
  ar rc "$lib/libkokkossimd.a"

  # That Kokkos needs glibc 2.38, so on older systems its programs run under a newer loader.
  if dpkg --compare-versions "$(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)" lt 2.38; then
    local runtime=$deps/runtime loader
    unpack "$runtime" libc6/trixie libstdc++6/trixie
    runtime+=/usr/lib/$(c++ -print-multiarch)
    loader=$(echo "$runtime"/ld-linux*)
    cat >>"$targets" <<EOF
set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
  "LINKER:--allow-shlib-undefined,--disable-new-dtags,--dynamic-linker=$loader,-rpath=$runtime")
EOF
  fi
}

# Only the headers serve, since the package's library is linked to another Kokkos.
unpack_KokkosKernels() {
  local prefix=$1 include config=$1/usr/lib/cmake/KokkosKernels
  unpack "$prefix" libtrilinos-kokkos-kernels-dev/experimental
  include=$(dirname "$(find "$prefix" -name KokkosKernels_config.h)")
  find "$include" -path '*generated_specializations_hpp/*' -type f -exec truncate -s 0 {} +
  sed -i -E '/^#define KOKKOSKERNELS_(INST_|TEST_ETI_|ENABLE_(TPL_|HOST_ONLY|SUPERNODAL_))/d' \
    "$include/KokkosKernels_config.h"
  rm -rf "${prefix:?}/usr/lib"
  mkdir -p "$config"
  cat >"$config/KokkosKernelsConfig.cmake" <<EOF
add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkoskernels INTERFACE
  "\${CMAKE_CURRENT_LIST_DIR}/../../../${include#"$prefix"/usr/}")
EOF
}

unpack_dlpack() {
  unpack "$1" libdlpack-dev/sid
}

# The name of the library's package changes with each release of Kokkos.
kokkos_runtime_package() {
  grep -m 1 -o 'libkokkos[0-9][0-9.]*' < <(
    /usr/lib/apt/apt-helper cat-file "$deps"/apt/lists/*_sid_main_binary-*_Packages* |
      sed -n '/^Package: libkokkos-dev$/,/^$/{/^Depends:/p}'
  )
}

# provide_python: an environment in .deps/python, which also sees the packages of TORSOR_PYTHON.
provide_python() {
  local venv=$deps/python base=${TORSOR_PYTHON:-python3}
  # shellcheck disable=SC2034 # for the scripts that call this
  python_options=(-DTORSOR_BUILD_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python")
  [[ ! -f $venv/complete || $(<"$venv/complete") != "${TORSOR_PYTHON:-$(<"$venv/complete")}" ]] || return 0
  [[ -n ${TORSOR_PYTHON:-} ]] || need_programs python3
  "$base" -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
    2>/dev/null || install_packages python3-venv python3-dev
  "$base" -m venv --clear --system-site-packages "$venv"
  "$venv/bin/pip" install --quiet 'numpy>=2.1' 'nanobind>=2.5' pytest hypothesis mpmath >&2
  echo "$base" >"$venv/complete"
}

# write_python_launcher: build/bin/python, under the newer loader if the unpacked Kokkos needs it.
write_python_launcher() {
  local launcher=$root/build/bin/python command=("$deps/python/bin/python") runtime
  runtime=$deps/runtime/usr/lib/$(c++ -print-multiarch)
  if [[ -d $runtime ]] && grep -q "^Kokkos_DIR:.*=$deps/" "$root/build/CMakeCache.txt"; then
    command=("$runtime"/ld-linux* --library-path "$runtime"
      --argv0 "${command[0]}" "$(realpath "${command[0]}")")
  fi
  mkdir -p "$root/build/bin"
  cat >"$launcher.$$" <<EOF
#!/usr/bin/env bash
export TORSOR_PYTHON_LAUNCHER=${launcher@Q} PYTHONPATH=${root@Q}/build/python\${PYTHONPATH:+:\$PYTHONPATH}
exec ${command[*]@Q} "\$@"
EOF
  chmod +x "$launcher.$$"
  mv "$launcher.$$" "$launcher"
}

# dependencies_of_build: the CMake arguments, one a line, that find what build/ has found.
dependencies_of_build() {
  sed -nE 's/^((Kokkos|KokkosKernels|dlpack)_DIR|TORSOR_REFERENCE_DATA):/-D&/p' "$root/build/CMakeCache.txt"
}

# configure "PACKAGE..." CMAKE_ARGUMENT...: provides the CMake packages, then configures build/.
configure() {
  local wanted=$1 package missing ordinary=() probe=$root/build/probe
  shift
  need_programs c++ cmake ninja
  export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}

  # The probe's cache remembers the arguments of earlier runs, as the build's does.
  mkdir -p "$probe"
  cmake -S "$root/scripts/probe" -B "$probe" -DWANTED="${wanted// /;}" --no-warn-unused-cli "$@" \
    >"$probe/log" 2>&1 || { cat "$probe/log" >&2 && exit 1; }
  mapfile -t missing <"$probe/missing.txt"

  for package in "${missing[@]}"; do
    if ! declare -F "unpack_$package" >/dev/null; then
      ordinary+=("$package")
      continue
    fi
    if [[ ! -f $deps/$package/complete ]]; then
      rm -rf "${deps:?}/$package"
      "unpack_$package" "$deps/$package"
      touch "$deps/$package/complete"
    fi
    export CMAKE_PREFIX_PATH=$deps/$package/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  done
  install_packages "${ordinary[@]}"

  cmake -S "$root" --preset release -C "$probe/found.cmake" --log-level=WARNING "$@" >&2
}
