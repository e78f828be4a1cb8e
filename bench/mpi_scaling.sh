#!/bin/sh
# Usage: mpi_scaling.sh FOLDER_OF_THE_CLIENTS [RANKS]...
# Times both clients' iterations on one-core ranks of this machine, and prints each speed-up over the first.
set -eu
folder=$1
shift
[ $# -gt 0 ] || set -- 1 2
export POCL_DEVICES=basic YOKE_DEVICES=cpu

# The least of three runs, of which the first also compiles.
seconds() {
    for _ in 1 2 3; do
        "${MPIEXEC:-mpiexec}" "$@" --json 2>/dev/null
    done | sed -n 's/.*"seconds": \([0-9.]*\).*/\1/p' | sort -n | head -n 1
}

for job in 'yoke-kmeans -k 64 --init first --generate 1048576x16 --max-iterations 100' \
    'yoke-sparsegrid --level 5 --lambda 1e-6 --generate 262144x5 --max-iterations 30'; do
    echo "$job"
    for ranks in "$@"; do
        # shellcheck disable=SC2086 # the job is several words
        echo "$ranks $(seconds -n "$ranks" "$folder"/$job)"
    done | awk '$2 == "" { print "  failed on " $1 " ranks"; exit 1 }
                NR == 1 { first = $2 }
                { printf "  %d ranks: %.3f s, %.2fx\n", $1, $2, first / $2 }'
done
