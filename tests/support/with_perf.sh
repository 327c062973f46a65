#!/usr/bin/env bash
# Runs a command that records with perf, or exits with 77 where that is forbidden.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
perf record -g --all-user --user-callchains --no-buildid-cache -o "$scratch/probe.data" true || exit 77
"$@"
