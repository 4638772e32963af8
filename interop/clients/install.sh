#!/bin/sh
# Installs the agents pinned in package.json into DIR, and prints the folder to
# put first on PATH. Nothing is installed globally. opencode's search also needs
# ripgrep, which it downloads unless rg is on PATH.
set -eu

dir=${1:?usage: install.sh DIR}
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
manifest=$(dirname "$0")/package.json
cmp -s "$manifest" "$dir/package.json" || cp "$manifest" "$dir/package.json"
npm install --prefix "$dir" --no-package-lock --no-audit --no-fund --loglevel error >&2
echo "$dir/node_modules/.bin"
