#!/usr/bin/env bash
# Fails when an include runs against the layers of docs/architecture.md, or a folder is in no layer.
set -euo pipefail
cd "$(dirname "$0")/.."

# By folder: a pattern for the project's headers and the layered libraries that its files may include.
declare -A usable
declare -A libraries=([elfutils]='elfutils/|libelf|gelf|dwarf\.h' [json]='nlohmann/' [asio]='asio' [CLI11]='CLI/'
  [Zydis]='Zydis/')
status=0

# layer FOLDER USED...: the folder's files may include its own headers, those that the folders named may, and the
# libraries and single headers named.
layer() {
  local folder=$1 used found=0
  usable[$folder]="$folder/\\w+\\.h"
  for used in "${@:2}"; do usable[$folder]+="|${usable[$used]:-${libraries[$used]:-$used}}"; done
  local IFS='|'
  find "$folder" -maxdepth 1 \( -name '*.h' -o -name '*.cpp' \) -exec grep -HnP \
    "^#include [<\"](?!${usable[$folder]})(resolver/|protocol/|server/|tests/|${libraries[*]})" {} + | grep . || found=$?
  if ((found != 1)); then
    echo "$folder must not include that" >&2
    status=1
  fi
}

layer resolver/support
layer resolver/names resolver/support
layer resolver/core resolver/support
layer resolver/profile/perf/records resolver/core 'resolver/profile/\w+\.h'
layer resolver/profile/perf/replay resolver/profile/perf/records
layer resolver/profile/perf resolver/profile/perf/replay
layer resolver/profile/text resolver/core resolver/names 'resolver/profile/\w+\.h' json
layer resolver/profile/pprof resolver/profile/text
layer resolver/profile resolver/profile/perf resolver/profile/pprof
layer resolver/heat resolver/profile
layer resolver/api resolver/heat
layer resolver/elf resolver/core resolver/names elfutils
layer resolver/code resolver/elf Zydis
layer resolver/dwarf resolver/elf
layer resolver/index resolver/code resolver/dwarf
layer resolver/search resolver/elf
layer resolver/binary resolver/api resolver/code resolver/index resolver/search
layer resolver/load resolver/binary
layer resolver/address resolver/binary
layer resolver/assembly resolver/binary
layer resolver/probes resolver/binary
layer resolver/runs resolver/binary
layer resolver resolver/runs resolver/load resolver/address resolver/assembly resolver/probes

layer protocol json

layer server/text resolver/names
layer server/sources server/text resolver/api
layer server/model server/sources 'resolver/resolver\.h'
layer server/compare server/model
layer server/probes server/model
layer server/remarks server/model json
layer server/views server/compare server/remarks
layer server/record server/text resolver/api
layer server/watch server/sources
layer server/workspace server/views server/probes server/watch
layer server/wire server/workspace protocol
layer server/page server/wire
layer server/lsp server/page server/record asio 'server/version\.h'
layer server/cli server/page server/record CLI11 'server/lsp/server\.h' 'server/version\.h'
layer server/packaging
layer server server/cli

while read -r folder; do
  [[ -v usable[$folder] ]] || { echo "$folder is in no layer" >&2 && status=1; }
done < <(find resolver protocol server -type d)
exit "$status"
