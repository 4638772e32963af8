#!/bin/sh
# Prints the latency that Weir and each peer add. Run it from the repository's root.
set -eu
: "${2:?usage: latency.sh DIR RECORDING...}"
dir=$1
shift

set -- peers "$@"
for name in litellm headroom cliff; do
	set -- -peer "$name=bench/peers/launch.sh $name $dir {port} {upstream}" "$@"
done
exec bench/peers/offline.sh go run ./bench/gateway "$@"
