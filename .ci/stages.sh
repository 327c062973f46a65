# shellcheck shell=bash
# Timed stages of CI. One may run in the background, with its output held back until it is finished.

times=()
background_id=
background_name=
background_log=$(mktemp)

# stage NAME COMMAND...
stage() {
  local name=$1 began=$SECONDS
  shift
  say "[$SECONDS s] $name"
  "$@"
  times+=("$(printf '%5d s  %s' $((SECONDS - began)) "$name")")
}

# check NAME COMMAND...: a stage that no later one depends on.
check() { stage "$1" attempt "$@"; }

# start NAME COMMAND...: in a process group of its own, so that a failure elsewhere can end all of it.
start() {
  background_name=$1
  set -m
  (
    stage "$@"
    say "[$SECONDS s] finished: $1"
  ) </dev/null >"$background_log" 2>&1 &
  background_id=$!
  set +m
}

await_background() {
  local status=0
  wait "$background_id" || status=$?
  background_id=
  cat "$background_log"
  return $status
}

finish() { stage "wait for: $background_name" await_background; }

close_stages() {
  if [[ -n $background_id ]]; then kill -- "-$background_id" 2>/dev/null || true; fi
  rm -f "$background_log"
  say "Time of each stage"
  printf '%s\n' "${times[@]}"
  printf '%5d s  in all\n' $SECONDS
}
trap close_stages EXIT
