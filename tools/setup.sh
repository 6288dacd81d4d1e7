# Installs what Weir needs on Debian 12, and builds it. The scripts that source this run in the
# repository's root.
# shellcheck shell=bash

for_build=(ccache clang-19 cmake g++ lld-19 ninja-build pkgconf libclang-19-dev llvm-19-dev
  libboost-context-dev libcli11-dev libfmt-dev libgmp-dev libisl-dev libutf8proc-dev libxxhash-dev
  libzstd-dev nlohmann-json3-dev zlib1g-dev)
for_tests=(ca-certificates catch2 chromium chromium-driver gfortran git graphviz libfftw3-dev
  libomp-19-dev libopenmpi-dev make openmpi-bin python3-dev python3-venv)
venv=$PWD/build/venv
cuda=$PWD/build/cuda

install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" -qq update || true # one broken source need not stop the install
  "${apt[@]}" -qq install --no-install-recommends "${missing[@]}"
}

set_up_tests() {
  install_packages "${for_build[@]}" "${for_tests[@]}" "$@"
  cmp -s tools/requirements.txt "$venv/requirements.txt" && return
  /usr/bin/python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --requirement tools/requirements.txt
  cp tools/requirements.txt "$venv"
}

# Numba and DaCe, in an environment of their own.
set_up_peers() {
  set_up_tests liblapacke-dev libopenblas-dev
  /usr/bin/python3 -m venv build/peers
  build/peers/bin/python -m pip install --quiet --requirement bench/programs/requirements.txt
}

# The GPU compilers, which need no GPU: Debian's for HIP, and NVIDIA's wheels unless CUDA is there.
set_up_toolkits() {
  install_packages hipcc libamdhip64-dev rocm-device-libs
  [[ ! -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc && ! $(command -v nvcc) ]] || return 0
  export CUDA_HOME=$cuda/nvidia/cu13
  cmp -s tools/requirements-cuda.txt "$cuda/requirements.txt" && return
  rm -rf "$cuda"
  "$venv/bin/python" -m pip install --quiet --target "$cuda" --requirement tools/requirements-cuda.txt
  ln -s lib "$CUDA_HOME/lib64" # where nvcc looks
  cp tools/requirements-cuda.txt "$cuda/requirements.txt"
}

# All that the tests need is installed here, so one that is skipped fails.
configure() {
  local tests=(-DBUILD_TESTING=OFF)
  [[ ! -f $venv/requirements.txt ]] ||
    tests=("-DPython_EXECUTABLE=$venv/bin/python" -DWEIR_ALLOW_SKIPS=OFF)
  cmake --preset default --fresh --log-level=WARNING "${tests[@]}" >/dev/null
}

build() {
  configure
  cmake --build --preset default --target "$@"
}
