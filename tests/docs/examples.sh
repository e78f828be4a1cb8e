#!/bin/sh
# Compiles and runs every complete C program in README.md and docs/. The README's first is examples/saxpy.c.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset YOKE_CONFIG YOKE_DEVICES YOKE_SPLIT YOKE_TRACE

# Each ```c block with a main goes to PAGE-LINE.c.
awk '
    /^```/ && inside { if (text ~ /int main\(/) { printf "%s", text >name; close(name) } inside = 0; next }
    inside { text = text $0 "\n" }
    /^```c$/ {
        inside = 1; text = ""; page = FILENAME; gsub(/.*\/|\.md$/, "", page)
        name = sprintf("%s-%04d.c", page, FNR)
    }' "$YOKE_TEST_SOURCE/README.md" "$YOKE_TEST_SOURCE"/docs/*.md

set -- README-*.c
diff -u "$YOKE_TEST_SOURCE/examples/saxpy.c" "$1"

for program in *.c; do
    echo "$program"
    mpi=
    if grep -q '<yoke/mpi.h>' "$program"; then
        [ -e "$YOKE_TEST_BUILD/libyoke-mpi.la" ] || continue
        mpi="$YOKE_TEST_BUILD/libyoke-mpi.la $YOKE_TEST_MPI"
    fi
    # shellcheck disable=SC2086 # commands and flags are several words
    "$YOKE_TEST_BUILD/libtool" --quiet --tag=CC --mode=link $YOKE_TEST_CC -no-install -Wall -Wextra -Werror \
        -Wno-missing-field-initializers "$program" $mpi "$YOKE_TEST_BUILD/libyoke.la" -lm -o "${program%.c}"
    YOKE_CHECK=1 "./${program%.c}"
done
