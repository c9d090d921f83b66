#!/bin/bash
set -euo pipefail
exec > >(tee /var/log/boot.log) 2>&1

log() {
  echo "[$(date +%T)] $*" >&2
}

retry() {
  local tries=$1
  shift
  until "$@"; do
    ((tries--)) || return 1
    sleep 5
  done
}

# The image's own manager installs what is needed.
PACKAGES=(nginx jq "unzip")
if command -v apt-get >/dev/null; then
  retry 3 apt-get install -y "${PACKAGES[@]}"
elif [[ -x /usr/bin/dnf && ${#PACKAGES[@]} -gt 0 ]]; then
  retry 3 dnf install -y "${PACKAGES[@]}"
else
  log "no package manager (giving up)"
  exit 1
fi

case "$(uname -m)" in
  x86_64) ARCH=amd64 ;;
  aarch64 | arm64) ARCH=arm64 ;;
  *) log 'unknown processor'; exit 1 ;;
esac

curl --fail --silent \
  --output /tmp/agent.zip \
  "https://example.com/agent-${VERSION:-1.0}-$ARCH.zip"

cat > /etc/agent.conf <<EOF
name = "$(hostname)"
workers = $(($(nproc) * 2))
EOF
systemctl restart agent || { log "it didn't start"; exit 1; }
