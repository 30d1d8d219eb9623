# shellcheck shell=bash disable=SC2034
# What the scripts and .ci/run share. Everything here prints to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${PLAIT_BUILD_DIR:-$root/build}

tools=(plait-{info,intersect,snake,trace,wc})
tool_packages=(libcli11-dev libfmt-dev nlohmann-json3-dev libhwy-dev rapidjson-dev libjpeg-dev
  libpng-dev libtiff-dev)

die() {
  echo "plait: $*" >&2
  exit 1
}

# Whether a file that matches the pattern lies under a prefix that CMake searches.
has_file() {
  local prefixes prefix
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}" /usr/local /usr; do
    if compgen -G "$prefix/$1" >/dev/null; then return 0; fi
  done
  return 1
}

has_library() {
  has_file "lib*/$1" || has_file "lib/*-linux-*/$1"
}

# Whether the contents of a Debian package are here, however they came.
has() {
  case $1 in
    g++) command -v "${CXX:-g++}" >/dev/null ;;
    g++-aarch64-linux-gnu) command -v aarch64-linux-gnu-g++ >/dev/null ;;
    qemu-user-static) command -v qemu-aarch64-static >/dev/null ;;
    ninja-build) command -v ninja >/dev/null ;;
    libcli11-dev) has_file include/CLI/CLI.hpp ;;
    libfmt-dev) has_file include/fmt/core.h ;;
    nlohmann-json3-dev) has_file include/nlohmann/json.hpp ;;
    rapidjson-dev) has_file include/rapidjson/reader.h ;;
    libhwy-dev) has_file include/hwy/highway.h ;;
    libgtest-dev) has_file include/gtest/gtest.h ;;
    libgmock-dev) has_file include/gmock/gmock.h ;;
    libjpeg-dev) has_library libjpeg.so ;;
    libpng-dev) has_library libpng.so ;;
    libtiff-dev) has_library libtiff.so ;;
    libopenblas-dev) has_library libopenblas.so ;;
    libstarpu-dev) has_library 'libstarpu-1.?.so' ;;
    libtiff-tools) command -v tiffcp >/dev/null ;;
    gnuplot-nox) command -v gnuplot >/dev/null ;;
    netpbm) command -v pamtopng >/dev/null ;;
    dpkg-dev) command -v dpkg-shlibdeps >/dev/null || ! command -v dpkg >/dev/null ;;
    time) type -P time >/dev/null ;;
    ocl-icd-opencl-dev) has_library libOpenCL.so ;;
    opencl-clhpp-headers) has_file include/CL/opencl.hpp ;;
    libopenmpi-dev) command -v mpicxx >/dev/null ;;
    openmpi-bin) command -v mpiexec >/dev/null ;;
    pocl-opencl-icd) has_library 'libpocl.so*' ;;
    libomp-22-dev) has_file 'lib/llvm-22/lib/clang/*/include/omp.h' ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# Installs those of the packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package; do has "$package" || missing+=("$package"); done
  if ((${#missing[@]} == 0)); then return 0; fi
  if ! command -v apt-get >/dev/null; then
    echo "plait: this system lacks what Debian calls ${missing[*]}"
    return 1
  fi
  if ((EUID != 0)); then as_root=(sudo); fi
  if ! "${as_root[@]}" true 2>/dev/null; then
    echo "plait: some packages are missing, and sudo is absent or refuses. As root, run:"
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
    return 1
  fi
  echo "plait: installing ${missing[*]}"
  # One broken source fails the update, yet the others may well have the packages.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" && return 0
  echo "plait: could not install ${missing[*]}"
  return 1
} </dev/null >&2

# Installs the build tools and the given packages, or ends the script.
need() {
  install_packages g++ cmake ninja-build "$@" ||
    die "install those packages, or add the libraries' prefix to CMAKE_PREFIX_PATH"
}

# Installs what OpenCL needs to build, and the given packages. Failing is no error.
want_opencl() {
  install_packages ocl-icd-opencl-dev opencl-clhpp-headers "$@" ||
    echo "plait: going on without OpenCL" >&2
}

want_mpi() {
  install_packages libopenmpi-dev openmpi-bin || echo "plait: going on without MPI" >&2
}

# The variable picks the generator for a new folder only, so one made by plain cmake works too.
configure() {
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build" "$@"
} </dev/null >&2

compile() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
} </dev/null >&2
