#!/bin/sh
# Runs a command in a network that has only loopback (Linux).
set -eu
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' offline "$@"
