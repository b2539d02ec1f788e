#!/usr/bin/env bash
# usage: packaging/package.sh PROGRAM FOLDER
#
# Packs a built program as an archive and, for Linux, as a Debian package. The
# same commit and Go version give the same bytes.
set -euo pipefail
shopt -s extglob nullglob nocaseglob
umask 022
program=$(realpath "$1") out=$(realpath "$2")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build_info=$(go version -m "$program")
os=$(sed -n 's/.*\tGOOS=//p' <<<"$build_info")
arch=$(sed -n 's/.*\tGOARCH=//p' <<<"$build_info")
version=$(awk '$1 == "mod" { print $3 }' <<<"$build_info")
if [[ $version != v* ]]; then
  echo "$program has no version: build it in a git clone" >&2
  exit 1
fi
version=${version#v}
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH

# The licences and notices of each linked package, from its own folder up to its module's.
third_party_licences() {
  local module root folder file
  printf 'rowchute includes the software below. The source of each module is at its path and version.\n'
  printf '\n\n======== %s\n\n' "The Go standard library"
  cat "$(go env GOROOT)/LICENSE"
  printf '\n\n======== %s\n\n' "The FIX specifications of github.com/quickfixgo/quickfix"
  cat parsers/fix/internal/dictionary/LICENSE.quickfix
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go list -deps \
    -f '{{if and .Module (not .Module.Main)}}{{.Module.Path}}@{{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}' ./cmd/rowchute |
    while IFS='|' read -r module root folder; do
      while [[ $folder == "$root"* ]]; do
        echo "$module|$root|$folder"
        folder=${folder%/*}
      done
    done | LC_ALL=C sort -u | while IFS='|' read -r module root folder; do
    local found=false
    for file in "$folder"/*@(LICEN[CS]E|COPYING|NOTICE|PATENTS)!(*.go); do
      found=true
      printf '\n\n======== %s%s\n\n' "$module" "${file#"$root"}"
      cat "$file"
    done
    if [[ $folder == "$root" ]] && ! $found; then
      echo "$module has no licence file" >&2
      return 1
    fi
  done
}

# The tree is laid out as under /usr or /usr/local.
stage() {
  local tree=$1 doc=$1/share/doc/rowchute
  install -D "$program" "$tree/bin/rowchute"
  install -D -m 644 -t "$doc" LICENSE NOTICE README.md
  install -D -m 644 -t "$doc/docs" docs/*.*
  third_party_licences >"$doc/THIRD-PARTY-LICENSES"
  go run ./packaging/manual "$tree/share"
  if [[ $os == linux ]]; then
    install -D -m 644 -t "$tree/lib/systemd/system" packaging/rowchute.service
  fi
}

debian_package() {
  local root=$work/debian doc=$work/debian/usr/share/doc/rowchute
  local maintainer=${MAINTAINER:-$(git log -1 --format='%cn <%ce>')}
  # To dpkg, a tilde marks a pre-release and a hyphen a revision.
  local version=${version/-/'~'}
  version=${version//-/.}

  mkdir -p "$root/DEBIAN"
  mv "$1" "$root/usr"
  mv "$root/usr/lib" "$root/lib"
  mv "$root/usr/share/zsh/"{site-functions,vendor-completions}
  install -D -m 644 packaging/debian/lintian-overrides "$root/usr/share/lintian/overrides/rowchute"
  rm "$doc/LICENSE"
  cat NOTICE packaging/debian/copyright >"$doc/copyright"
  printf 'rowchute (%s) stable; urgency=medium\n\n  * Built from commit %s.\n\n -- %s  %s\n' \
    "$version" "$(git rev-parse HEAD)" "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
  gzip -9n "$doc/changelog" "$root"/usr/share/man/man1/*

  install -t "$root/DEBIAN" packaging/debian/{postinst,prerm,postrm}
  (cd "$root" && find lib usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
  cat - packaging/debian/control >"$root/DEBIAN/control" <<TEXT
Package: rowchute
Version: $version
Architecture: $arch
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root" | cut -f1)
TEXT
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$out/rowchute_${version}_$arch.deb" >/dev/null
}

name=rowchute_${version}_${os}_$arch
stage "$work/$name"
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -czf "$out/$name.tar.gz" "$name"
if [[ $os == linux ]]; then
  debian_package "$work/$name"
fi
