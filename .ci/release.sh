# shellcheck shell=bash
# The files of a release. What goes into them is in server/packaging.

packages_folder=build/packages

require_few_libraries() {
  local others
  others=$(readelf --dynamic "$1" | awk '/NEEDED/ && !/\[(lib(c|m|dl|pthread|Zydis)\.so|ld-linux|ld64\.so)/ { print $NF }')
  [[ -z $others ]] || die "$1 needs more than glibc and Zydis: $others"
}

# package_tarball FOLDER: fills the folder, and packs it.
package_tarball() {
  local component
  for component in portable common; do
    cmake --install build --component $component --prefix "$1" >/dev/null
  done
  strip "$1/bin/heatline"
  require_few_libraries "$1/bin/heatline"
  install -D -m 644 -t "$1/lib/heatline" "$(ldd "$1/bin/heatline" | awk '/libZydis/ { print $3 }')"
  server/packaging/notices.sh --portable >"$1/share/doc/heatline/NOTICES"
  tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
    --file "$packages_folder/${1##*/}.tar.gz" --directory "${1%/*}" "${1##*/}"
}

# package_extension FOLDER: with the server from the tarball's folder.
package_extension() {
  if ! has_node; then
    skip "the .vsix" "it needs Node.js 20 or later, with npm"
    return
  fi
  local bundle=$1.bundle
  mkdir "$bundle"
  cp "$1/bin/heatline" "$1"/lib/heatline/* "$1/share/doc/heatline/NOTICES" "$bundle"
  install_node_modules
  HEATLINE_BUNDLE=$bundle npm --prefix editors/vscode run --silent package -- \
    "$PWD/$packages_folder/${1##*/}.vsix" >/dev/null
}

package() {
  is_debian || die "packages are made on Debian, whose records supply the dependencies and licence notices"
  build_program
  compile build --target heatline_manual heatline_portable

  local staging=$PWD/build/staging name
  name=$(build/heatline --version | tr ' ' -)
  rm -rf "$staging" $packages_folder
  mkdir -p $packages_folder
  cpack --config build/CPackConfig.cmake -B "$staging" >/dev/null
  mv "$staging"/*.deb $packages_folder
  package_tarball "$staging/$name-linux-$(uname -m)"
  package_extension "$staging/$name-linux-$(uname -m)"
  git archive --prefix="$name/" --output="$packages_folder/$name-source.tar.gz" HEAD
  say "Wrote these:"
  du -h $packages_folder/*
}
