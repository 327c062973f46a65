# shellcheck shell=bash
# What ./dev and .ci/run share: messages, and tools that may be absent.

# Where .ci/run puts the editors that Debian 12 lacks, with a Node.js that is new enough.
editors_prefix=/opt/heatline-editors
PATH=$editors_prefix/bin:$PATH

# The tests must not depend on a symbol server.
export DEBUGINFOD_URLS=''

say() { printf '==> %s\n' "$*"; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

in_ci() { [[ -n ${CI:-} ]]; }

# skip WHAT WHY: a contributor may lack an optional tool, but CI may not.
skip() {
  if in_ci; then die "cannot run $1: $2"; fi
  say "Skipping $1: $2"
}

failures=()

# attempt NAME COMMAND...: notes a failure and goes on, so that one run shows them all. As the condition of
# an `if`, a function would not stop at its first error.
attempt() {
  set +e
  (
    set -e
    "${@:2}"
  )
  local status=$?
  set -e
  ((status == 0)) || failures+=("$1")
}

report_failures() { ((${#failures[@]} == 0)) || die "failed:$(printf ' [%s]' "${failures[@]}")"; }

has_node() { has npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; }

install_node_modules() {
  [[ editors/vscode/node_modules/.package-lock.json -nt editors/vscode/package-lock.json ]] ||
    npm --prefix editors/vscode ci --loglevel=error
}
