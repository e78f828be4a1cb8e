#!/bin/sh
# Uses the Yoke that is installed in the prefix $1 in each way that a user may.
# shellcheck disable=SC2046,SC2086 # flags are several words
set -eu
prefix=$1
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
unset LD_LIBRARY_PATH
strict='-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror'

fail() {
    echo "failed: $*"
    exit 1
}

echo "Using $prefix"
for library in "$prefix"/lib/libyoke*.so; do
    readelf -d "$library" | grep -q "SONAME.*\[${library##*/}\.[0-9]*\]" || fail "$library has no soname"
    nm -D --defined-only -j "$library"
done | sort >exported
grep -ohE '\byoke_[a-z0-9_]+\b' "$prefix"/include/yoke/*.h | sort -u >declared
[ -s exported ] || fail 'nothing is exported'
! comm -23 exported declared | grep . || fail 'these exported symbols are in no public header'

mpi_flags=$(pkg-config --cflags mpi-c 2>/dev/null | sed 's/-I/-isystem /g')
for header in "$prefix"/include/yoke/*.h; do
    printf '#include <yoke/%s>\nint main(void) { return 0; }\n' "${header##*/}" >"alone-${header##*/}.c"
done
for version in '' 100 110 120 200 210 220 300; do
    cc -std=c99 -fsyntax-only $strict ${version:+-DCL_TARGET_OPENCL_VERSION=$version} $mpi_flags \
        $(pkg-config --cflags yoke) alone-*.c
done
c++ -x c++ -std=c++11 -fsyntax-only $strict -DOMPI_SKIP_MPICXX $mpi_flags $(pkg-config --cflags yoke) alone-*.c

cp "$here/user.c" "$here/CMakeLists.txt" .
cp user.c user.cpp
cc $strict user.c $(pkg-config --cflags --libs yoke) -o user-c
c++ $strict user.cpp $(pkg-config --cflags --libs yoke) -o user-cpp
static_flags=$(pkg-config --cflags --libs --static yoke | sed 's/-lyoke/-l:libyoke.a/')
cc $strict user.c $static_flags -o user-c-static
c++ $strict user.cpp $static_flags -o user-cpp-static
cmake --log-level=WARNING -S . -B cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build cmake >/dev/null
for program in ./user-* cmake/user-*; do
    [ "$("$program")" = "Yoke $(pkg-config --modversion yoke): 332833500" ] || fail "$program"
    case $program in *-static) ! readelf -d "$program" | grep libyoke || fail "$program is not static" ;; esac
done

for program in "$prefix"/bin/*; do
    "$program" --help | grep -q "${program##*/}" || fail "$program --help"
    [ -s "$prefix/share/man/man1/${program##*/}.1" ] || fail "$program has no man page"
done
"$prefix/bin/yoke-info" --self-test >/dev/null
"$prefix/bin/yoke-kmeans" -k 3 --generate 1000x2 --json 2>&1 | grep inertia >/dev/null

# The library finds its helper program from a static program, and in a prefix that has moved.
echo 'kernel void k(global int *a) { a[get_global_id(0)] = 1; }' >k.cl
cc $strict "$here/accesses.c" $static_flags -o accesses
./accesses | grep -q 'writes 4 bytes at 4 \* i' || fail 'a static program does not find the helper'
mv "$prefix" moved
moved/bin/yoke-run clinfo -l >platforms || :
LD_LIBRARY_PATH=$work/moved/lib moved/bin/yoke-info --kernels k.cl --range 8 >touched || :
mv moved "$prefix"
grep -q 'writes 4 bytes at 4 \* i' touched || fail 'a moved prefix does not find the helper'
grep -q 'Device #0: Yoke (' platforms || fail 'yoke-run does not work from a moved prefix'
[ "$(nm -D --defined-only -j "$prefix/lib/yoke/libyoke-icd.so" | wc -l)" = 2 ] || fail 'the platform exports too much'
