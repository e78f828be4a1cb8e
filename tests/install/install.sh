#!/bin/sh
# Installs the last commit from a clone and from its tarball, deletes the sources, and uses what was installed.
# The distcheck here builds all tests but runs one; YOKE_TEST_THOROUGH makes it run all.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
export CFLAGS=-O0 YOKE_CACHE_DIR="$work/cache"
MAKEFLAGS="-s -j$(nproc)"
export MAKEFLAGS

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || {
        tail -n 100 "$work/log"
        echo "failed: $*"
        exit 1
    }
}

echo 'From a clone, built in its source tree'
git clone -q "file://$(git -C "$here" rev-parse --show-toplevel)" "$work/clone"
cd "$work/clone"
quietly autoreconf -i
quietly "$here/reconfigure.sh" .
quietly ./configure --without-boost --prefix="$work/from-clone"
quietly make install

echo 'make distcheck'
[ -n "${YOKE_TEST_THOROUGH:-}" ] || set -- TESTS=tests/docs/examples.sh
quietly env VERBOSE=1 make distcheck DISTCHECK_CONFIGURE_FLAGS=--without-boost "$@"
if git status --porcelain | grep .; then
    echo 'failed: the build leaves these files, which git does not ignore'
    exit 1
fi
tar -tzf yoke-*.tar.gz | cut -d / -f 2- >"$work/distributed"
if git ls-files | grep -v '^\.' | grep -vxFf "$work/distributed"; then
    echo 'failed: the tarball lacks these files'
    exit 1
fi

echo 'From the tarball, built out of tree'
mkdir -p "$work/tarball/build"
tar -xzf yoke-*.tar.gz -C "$work/tarball" --strip-components 1
cd "$work/tarball/build"
quietly ../configure --without-boost --prefix="$work/from-tarball"
quietly make install

cd "$work"
rm -rf clone tarball
"$here/use.sh" "$work/from-clone"
"$here/use.sh" "$work/from-tarball"
