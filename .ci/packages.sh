# shellcheck shell=bash disable=SC2034 # The lists are for the scripts that source this one.
# The Debian 12 packages that each job needs, and their installation.

build_packages=(
  g++ cmake ninja-build pkg-config libdw-dev libelf-dev libfmt-dev nlohmann-json3-dev libasio-dev
  libdeflate-dev zlib1g-dev libzstd-dev liblzma-dev libprotozero-dev libcli11-dev libiberty-dev
  robin-map-dev libmd-dev libutf8proc-dev libpcre2-dev libzydis-dev
)
test_packages=(doctest-dev binutils elfutils clang-19 lld-19 llvm-19 dwz xz-utils zstd valgrind heaptrack nodejs)
# Without one of these, the tests that use it are skipped.
optional_test_packages=(
  gfortran rustc golang-go debuginfod linux-perf gcc-powerpc64-linux-gnu
  chromium clangd-19 tmux zsh fish groff-base
)
sanitizer_packages=(clang-19 llvm-19 libclang-rt-19-dev)
lint_packages=(git clang-format-19 clang-tidy-19 clang-tools-19 shellcheck lua-check black flake8 mypy)
# The benchmark names the debug packages of its workloads itself: they are large, and not every section needs them.
bench_packages=(python3 time linux-perf llvm-19 elfutils)
packaging_packages=(dpkg-dev file git libbz2-dev)

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 "$@" >/dev/null
}

# need PACKAGE...: installs those that are missing. Where it cannot tell, it names them and goes on.
need() {
  if ! is_debian; then
    say "This needs the following packages, by their Debian names: $*"
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || has sudo || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}"
}
