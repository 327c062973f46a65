#!/usr/bin/env bash
# Runs a command that places uprobes, or exits with 77 where that is forbidden.
set -euo pipefail

tracing=/sys/kernel/tracing
((EUID == 0)) || exit 77
[[ -e $tracing/uprobe_events ]] || mount -t tracefs tracefs $tracing || exit 77
[[ -w $tracing/uprobe_events ]] || exit 77
exec "$(dirname "$0")/with_perf.sh" "$@"
