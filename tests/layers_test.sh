#!/usr/bin/env bash
# Fails when an include runs against the layers of docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/.."

elfutils='elfutils/|libelf|gelf|dwarf\.h'
json='nlohmann/|protocol/'
behind_door='resolver/(dwarf/|elf/(?!search_paths\.h)|(?!resolver\.h)\w+\.h)'
status=0

# forbid FOLDER PATTERN: no file in the folder, or below it, includes a path that starts so.
forbid() {
    local found=0
    grep -rnP --include='*.h' --include='*.cpp' "^#include [<\"]($2)" "$1" || found=$?
    if ((found != 1)); then
        echo "$1 must not include that" >&2
        status=1
    fi
}

forbid resolver "$json|asio|CLI/|server/|tests/"
forbid resolver/core "$elfutils|resolver/(?!core/)"
forbid resolver/profile "$elfutils|resolver/(?!core/|profile/)"
forbid resolver/elf 'resolver/(?!core/|elf/)'
forbid resolver/dwarf 'resolver/(?!core/|elf/|dwarf/)'
forbid resolver/heat "$elfutils|resolver/(?!core/|profile/|heat/)"
forbid protocol "$elfutils|asio|resolver/|server/|tests/"
forbid server "$elfutils|$behind_door|tests/"
# Each of these folders may use itself and those before it.
usable=''
for folder in text sources model compare probes views watch workspace; do
    usable+="${usable:+|}$folder/"
    forbid "server/$folder" "$json|asio|CLI/|server/(?!$usable)"
done
forbid server/wire 'asio|CLI/|server/(lsp|cli)/'
forbid server/lsp 'CLI/|server/cli/'
forbid server/cli 'asio|server/lsp/(?!server\.h)'
exit "$status"
