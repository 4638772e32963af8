#!/bin/sh
# Installs the peers from PyPI, each in a virtual environment under DIR.
set -eu
dir=${1:?usage: install.sh DIR}

install() {
	python3 -m venv "$dir/$1"
	"$dir/$1/bin/pip" install --quiet --disable-pip-version-check "$2"
}

install cliff 'cliffcompaction==0.1.0'
install headroom 'headroom-ai[proxy,code]==0.42.0'
install litellm 'litellm[proxy]==1.108.22'
