#!/bin/sh
# Usage: embed.sh SOURCE_DIR FILE...
# Prints the C table of lib/program/embedded.h for files under kernels/.
set -eu
root=$1
shift

echo '#include "program/embedded.h"'
index=0
for file in "$@"; do
    test -r "$root/$file"
    echo "static const unsigned char text${index}[] = {"
    od -An -v -tu1 "$root/$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done

echo 'const yk_embedded_file yk_embedded_files[] = {'
index=0
for file in "$@"; do
    name=${file#kernels/}
    echo "{\"yoke/${name#yoke/}\", (const char *)text$index},"
    index=$((index + 1))
done
echo '{0, 0}};'
