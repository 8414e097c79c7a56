#!/bin/sh
# Installs those of the named Debian packages that are missing.
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "error: this is not Debian; install MLIR 22 and SLEEF, and set MLIR_DIR" >&2
  exit 1
fi

missing=
for package; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # One word per package.
$sudo env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq -y --no-install-recommends --no-remove $missing >/dev/null
