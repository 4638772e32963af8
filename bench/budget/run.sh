#!/bin/bash
# Times the gate beside repomix on a project and on ten copies of its documents,
# and alone on 100,000 files. Each line has the median of three runs.
# usage: bench/budget/run.sh WEIR REPOMIX PROJECT.tar.xz   (a project with .planning/)
set -eu
weir=$(realpath "$1") repomix=$(realpath "$2") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work"/{1x,10x/.planning/workstreams,files}
tar -xf "$3" -C "$work/1x"
for i in {1..10}; do cp -r "$work/1x/.planning" "$work/10x/.planning/workstreams/$i"; done
(cd "$work/files" && mkdir -p {1..50}/{1..100} && echo Hello >AGENTS.md && printf '%s\n' {1..50}/{1..100}/{1..20}.go | xargs touch)

measure() {
	(cd "$work/$1" && python3 -c '
import os, resource, subprocess, sys, time
def run():
    start = time.perf_counter()
    assert subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL).returncode == 0
    return time.perf_counter() - start
median = sorted(run() for _ in range(3))[1]
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
print(f"{sys.argv[1]:6} {os.path.basename(sys.argv[2]):12} {median * 1000:6.0f} ms {peak:5} MB")' "$@")
}
for size in 1x 10x files; do measure $size "$weir" budget --total 100M; done
for size in 1x 10x; do measure $size "$repomix" --token-count-tree -o "$work/packed.xml"; done
