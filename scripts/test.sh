#!/bin/sh
# Installs what is missing, and runs every test.
set -eu
cd "$(dirname "$0")/.."
scripts/need.sh build test
exec make test
