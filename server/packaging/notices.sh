#!/usr/bin/env bash
# Prints heatline's licence and those of the libraries that are compiled into it, as Debian records them.
# With --portable, that includes the libraries which the ordinary program only loads.
set -euo pipefail

packages=(libiberty-dev libfmt-dev nlohmann-json3-dev libasio-dev libprotozero-dev libcli11-dev
  robin-map-dev libutf8proc-dev)
lesser="libiberty"
if [[ ${1:-} == --portable ]]; then
  packages+=(libdw-dev libdeflate-dev zlib1g-dev libzstd-dev liblzma-dev libbz2-dev libmd-dev libpcre2-dev
    libzydis-dev libstdc++6)
  lesser="libiberty and elfutils (libdw and libelf)"
fi

heading() { printf '\n\n======== %s ========\n\n' "$1"; }

cat "$(dirname "$0")/../../LICENSE"
heading "Libraries"
fmt -w 78 <<END
This program contains the libraries below, unchanged. Of them, it uses $lesser under the GNU Lesser General Public
License, version 3. You may change those, relink the program with your versions, and reverse engineer it to debug such
changes.

To relink it, take heatline's source, which is released beside this package as heatline-VERSION-source.tar.gz, install
your versions of the libraries and run \`./dev package\`. Each heading below names the Debian source package that a
library was built from; \`apt-get source NAME=VERSION\` fetches it.
END

for package in "${packages[@]}"; do
  heading "$(dpkg-query -W -f '${source:Package}=${source:Version}\n' "$package" | sort -u)"
  cat "/usr/share/doc/$package/copyright"
done
# Debian's records refer to these by name.
for licence in LGPL-3 GPL-3 Apache-2.0; do
  heading "/usr/share/common-licenses/$licence"
  cat "/usr/share/common-licenses/$licence"
done
