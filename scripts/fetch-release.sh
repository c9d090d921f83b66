#!/usr/bin/env bash
# For the GitHub action: fetch-release.sh FOLDER puts the released program in FOLDER, if one was built from exactly
# this source. If there is none it says why and succeeds, and the action builds one. A wrong checksum is an error.
set -euo pipefail
destination=$1
cd "$(dirname "$0")/.."

none() {
  echo "tfpayload will be built from source: $1."
  exit 0
}

setting() {
  sed -n "/^\[package\]/,/^\[/s/^$1 = \"\(.*\)\".*/\1/p" Cargo.toml
}

case "$RUNNER_OS $RUNNER_ARCH" in
  "Linux X64") archive=tfpayload-x86_64-unknown-linux-gnu.tar.gz ;;
  "Linux ARM64") archive=tfpayload-aarch64-unknown-linux-gnu.tar.gz ;;
  "macOS X64") archive=tfpayload-x86_64-apple-darwin.tar.gz ;;
  "macOS ARM64") archive=tfpayload-aarch64-apple-darwin.tar.gz ;;
  "Windows X64") archive=tfpayload-x86_64-pc-windows-msvc.zip ;;
  *) none "no release is made for $RUNNER_OS on $RUNNER_ARCH" ;;
esac
repository=$(setting repository)
tag=v$(setting version)
digest=$(scripts/source-digest.sh)
[ -n "$repository" ] || none "Cargo.toml names no repository"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

download() {
  curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --output "$1" \
    "$repository/releases/download/$tag/$1" || none "$1 of release $tag could not be downloaded"
}

download SOURCE_DIGEST
[ "$(cat SOURCE_DIGEST)" = "$digest" ] || none "the source differs from that of release $tag"
download SHA256SUMS
download "$archive"
# Unlike sha256sum, OpenSSL is on every runner.
checksum=$(openssl dgst -sha256 -r "$archive" | cut -d ' ' -f 1)
if ! grep -qxF "$checksum  $archive" SHA256SUMS; then
  echo "$archive does not match its checksum in release $tag." >&2
  exit 1
fi

case $archive in
  *.zip) program=tfpayload.exe && unzip -q "$archive" ;;
  *) program=tfpayload && tar -xzf "$archive" ;;
esac
"./$program" --version || none "the released program does not run on this machine"
mkdir -p "$destination"
mv "$program" "$destination"
