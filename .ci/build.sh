# shellcheck shell=bash
# Building and testing through CMake.

# configure FOLDER [OPTION...]. A folder that exists keeps its generator.
configure() {
  local folder=$1
  shift
  if in_ci; then set -- -DHEATLINE_WERROR=ON "$@"; fi
  if has ninja; then local -x CMAKE_GENERATOR=Ninja; fi
  cmake -S . -B "$folder" --log-level=WARNING "$@" >/dev/null
}

# compile FOLDER [OPTION...]
compile() { cmake --build "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }

# The program alone, which needs none of the tests' packages.
build_program() {
  [[ -f build/build.ninja || -f build/Makefile ]] || configure build -DBUILD_TESTING=OFF
  say "Building build/heatline"
  compile build --target heatline
}

# run_tests FOLDER [OPTION...]. In CI, a test may be skipped only if its label is `kernel`, which says that
# the kernel can forbid what it needs.
run_tests() {
  local folder=$1 excused skipped
  shift
  ctest --test-dir "$folder" --output-on-failure --no-tests=error --output-junit results.xml \
    --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" "$@"
  excused=$(ctest --test-dir "$folder" -N -L kernel | sed -n 's/^ *Test *#[0-9]*: //p')
  while read -r skipped; do
    if grep -qxF "$skipped" <<<"$excused"; then
      say "Skipped $skipped: the kernel forbids what it needs"
    else
      skip "$skipped" "a tool that it needs is missing; \`ctest --test-dir $folder -V -R $skipped\` says which"
    fi
  done < <(sed -n 's/.*<testcase name="\([^"]*\)".* status="notrun".*/\1/p' "$folder/results.xml")
}
