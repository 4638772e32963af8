#!/bin/sh
# Prints a referee's scores for Weir and for the peers that change the history.
# Run it from the repository's root. It needs jq. PROXIES chooses the rows.
set -eu
: "${3:?usage: referee.sh DIR REFEREE RECORDING...}"
dir=$1 referee=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
go build -o "$scratch/weir" ./cmd/weir

echo '| Proxy | bill | carry | context | peak | lookups | rewrites | kept | faults |'
echo '|---|--:|--:|--:|--:|--:|--:|--:|---|'
for name in ${PROXIES:-weir cliff headroom}; do
	case $name in
	weir) command="$scratch/weir serve --listen 127.0.0.1:{port} --upstream {upstream} --recall files" ;;
	*) command="bench/peers/launch.sh $name $dir {port} {upstream}" ;;
	esac
	if ! bench/peers/offline.sh "$referee" --json --proxy "$command" "$@" >"$scratch/row" 2>"$scratch/log"; then
		tail "$scratch/log" >&2
		exit 1
	fi
	jq -r --arg name "$name" '[$name, .bill, .carry, .context, .peak, .lookups, .rewrites, .kept,
		(.faults | if . == [] then "none" else join("; ") end)] | "| \(map(tostring) | join(" | ")) |"' "$scratch/row"
done
