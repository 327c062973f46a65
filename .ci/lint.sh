# shellcheck shell=bash disable=SC2154 # The package lists are in packages.sh.
# Formatters, linters and type checkers, one function for each language.

# on PATTERN... -- COMMAND...: runs the command on the project's files that match.
on() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  shift
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 -r "$@"
}

# The fixtures' layout is part of what they test, and the example's is part of its recording.
on_cpp() { on '*.cpp' '*.h' ':!*/fixture*/*' ':!*/programs/*' ':!docs' -- "$@"; }
on_python() { on '*.py' -- "$@"; }

lint_cpp() { on_cpp clang-format-19 --dry-run --Werror; }

# Most of clang-tidy's time goes to the system's headers, so each target is checked as one unit, which
# configuring alone writes. Fixtures are left out, and so are units that are little more than a library's main().
lint_tidy() {
  configure build/tidy -DCMAKE_CXX_COMPILER=clang++-19 -DHEATLINE_SANITIZE=address -DHEATLINE_FUZZ=ON \
    -DHEATLINE_UNITY_MODE=BATCH -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/tidy/compile_commands.json | sort -u |
    grep -vE '/tests/(.*/)?(fixtures?|programs)/|/CMakeFiles/(fuzz_|heatline_portable)|/support/main' |
    xargs -d '\n' -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
      clang-tidy-19 -p build/tidy --config-file=.clang-tidy --quiet --extra-arg=-fno-caret-diagnostics
}

lint_shell() { on dev '*/run' '*.sh' docs/example/demo docs/example/record -- shellcheck --external-sources; }

lint_lua() {
  on '*.lua' -- luacheck --quiet
  if ! has lua-language-server || ! has nvim; then
    skip "Lua's type check" "it needs lua-language-server and nvim"
    return
  fi
  VIMRUNTIME=$(nvim --clean --headless -i NONE -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit) \
    lua-language-server --check . --checklevel Warning \
    --logpath "$PWD/build/luals" --metapath "$PWD/build/luals"
}

lint_typescript() {
  if ! has_node; then
    skip "the extension's lint" "it needs Node.js 20 or later, with npm"
    return
  fi
  install_node_modules
  npm --prefix editors/vscode run --silent lint
}

lint_python() {
  on_python black --quiet --line-length 110 --check --diff
  on_python flake8 --max-line-length 110 --extend-ignore E203
  on_python mypy --strict --cache-dir build/mypy
}

lint() {
  (($# > 0)) || set -- cpp shell python lua typescript tidy
  local part
  for part; do
    declare -F "lint_$part" >/dev/null || die "there is no lint called $part"
  done
  need "${build_packages[@]}" "${test_packages[@]}" "${sanitizer_packages[@]}" "${lint_packages[@]}"
  for part; do
    say "Checking $part"
    attempt "$part" "lint_$part"
  done
  report_failures
}

format() {
  need "${lint_packages[@]}"
  on_cpp clang-format-19 -i
  on_python black --quiet --line-length 110
  if ! has_node; then
    skip "prettier" "it needs Node.js 20 or later, with npm"
    return
  fi
  install_node_modules
  editors/vscode/node_modules/.bin/prettier --config editors/vscode/.prettierrc --log-level warn \
    --write editors/vscode server/page tests/editors/vscode
}
