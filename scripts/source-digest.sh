#!/usr/bin/env bash
# Prints a digest of the files that the program is built from, which is the same on every platform.
set -euo pipefail
cd "$(dirname "$0")/.."
find Cargo.toml Cargo.lock src rules -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin
