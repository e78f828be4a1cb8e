#!/bin/sh
# In a tree that is configured again, objects are rebuilt if configure finds something else, and only then.
# Usage: reconfigure.sh SOURCE-FOLDER   on a machine with MPI
set -eu
source=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The one file of the programs that calls MPI.
make_team() { # CONFIGURE-ARGUMENT...
    "$source/configure" --quiet --disable-shared --without-boost "$@"
    object=$(grep -o '^tools/team/[a-z_]*-team\.lo' Makefile | head -n 1)
    make -s "$object"
}

fail() {
    echo "failed: $*"
    exit 1
}

make_team --without-mpi
make_team
nm "${object%.lo}.o" | grep -q MPI_Init_thread || fail 'MPI was found, but the programs lack it'
touch built
make_team
[ -z "$(find "$object" -newer built)" ] || fail 'an object was rebuilt though nothing had changed'
