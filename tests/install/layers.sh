#!/bin/sh
# Each folder of lib/ uses only those before it, by its #include lines and by the symbols that it needs.
# No files form a circle, and the examples and public headers include no internal header.
set -eu
layers='base balance access config platform program stream memory run direct primitives mpi icd'
cd "$YOKE_TEST_SOURCE"

# Lines of "LAYER defines|uses NAME".
facts() {
    for folder in lib/*/; do
        layer=$(basename "$folder")
        echo "$layer defines $layer/"
        cat "$folder"*.[ch] | sed -n "s|^#include \"\([a-z]*/\).*|$layer uses \1|p"
        find "$YOKE_TEST_BUILD/$folder" -name '*.o' -exec nm -g -P {} + |
            awk -v layer="$layer" '$1 ~ /^(yk|yoke)_/ { print layer, ($2 == "U" ? "uses" : "defines"), $1 }'
    done
}

facts | sort -u | awk -v order="$layers" '
    BEGIN { for (i = split(order, names); i; i--) rank[names[i]] = i }
    !($1 in rank) { print "lib/" $1 " has no place in the order"; bad = 1; exit }
    $2 == "defines" { home[$3] = $1 }
    $2 == "uses" { user[++uses] = $1; used[uses] = $3 }
    END {
        for (i = 1; i <= uses; i++)
            if (used[i] in home && rank[home[used[i]]] > rank[user[i]]) {
                print "lib/" user[i] " uses " used[i] " of lib/" home[used[i]]
                bad = 1
            }
        exit bad || !("yoke_run" in home)
    }'

# Lines of "USER DEFINER", for which tsort fails if they form a circle.
file_uses() {
    find "$YOKE_TEST_BUILD/lib" -name '*.o' -exec nm -A -g -P {} + | awk '
        $2 !~ /^(yk|yoke)_/ { next }
        $3 == "U" { user[++uses] = $1; used[uses] = $2; next }
        { home[$2] = $1 }
        END { for (i = 1; i <= uses; i++) if (used[i] in home) print user[i], home[used[i]] }'
}

file_uses | tsort >/dev/null

! grep -rnE "^#include \"(lib/)?($(echo "$layers" | tr ' ' '|'))/" examples include
