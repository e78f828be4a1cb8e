#!/bin/sh
# yoke-run from the build tree, under the real loader.
set -eu
run=$YOKE_TEST_BUILD/tools/run/yoke-run
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir vendors
echo libpocl.so.2 >vendors/pocl.icd
export OCL_ICD_VENDORS="$work/vendors/" POCL_DEVICES='basic basic' YOKE_CONFIG="$YOKE_TEST_SOURCE/tests/icd/separate.json"
unset OCL_ICD_FILENAMES YOKE_DEVICES YOKE_SPLIT YOKE_DRIVERS YOKE_REPORT
program=$YOKE_TEST_BUILD/tests/icd/plain

fail() {
    echo "failed: $*"
    cat out err
    exit 1
}

# Leaves the command's streams in out and err.
expect_status() { # STATUS COMMAND...
    expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$expected" ] || fail "$* ends with $status, not $expected"
}

expect_status 7 "$run" sh -c 'cat; echo "$*" >&2; exit 7' sh --report 'two words' <vendors/pocl.icd
[ "$(cat out err)" = "$(printf 'libpocl.so.2\n--report two words')" ] || fail 'streams or arguments are changed'
expect_status 125 "$run"
expect_status 125 "$run" --no-such-option true
expect_status 126 "$run" ./vendors
expect_status 127 "$run" ./no-such-program

expect_status 0 "$run" "$run" "$program"
[ "$(cat out err)" = '1 platform: Yoke' ] || fail 'the program does not see Yoke alone, or Yoke prints unasked'

expect_status 0 env YOKE_SPLIT=3,1 "$run" --report "$program"
grep -Eq '^square +3 +[0-9.]+ +[0-9.]+ KiB +75.0 % +25.0 %$' err || fail 'the report lacks the split kernel'
grep -Eq '^number +1 .* 100.0 % .*source:[0-9]+: an atomic.s result is used' err || fail 'the report lacks a reason'

# A grid of 150 by 200 has 150 * 199 + 149 * 200 edges.
expect_status 0 env YOKE_SPLIT=even "$run" "$YOKE_TEST_BUILD/examples/plain_opencl"
[ "$(cat out)" = '59650 pairs of neighbours' ] || fail "the demo's program is wrong"

expect_status 1 env YOKE_DEVICES=nothing "$run" "$program"
grep -q '"nothing" in YOKE_DEVICES matched no device' err || fail 'a bad selection is not named'

# Drivers that are named as for CUDA's loader, one of them twice and one missing.
expect_status 0 env OCL_ICD_FILENAMES=libnothing.so:libpocl.so.2 "$run" --report "$program"
[ "$(grep -c '^device ' err)" = 2 ] || fail 'the drivers are not each loaded once'

# libyoke takes the real devices under yoke-run, and where Yoke is registered beside them.
expect_status 0 "$run" "$YOKE_TEST_BUILD/tools/yoke-info" --config "$YOKE_CONFIG"
! grep -q Yoke out || fail 'libyoke sees the Yoke platform under yoke-run'
"$run" printenv OCL_ICD_FILENAMES >vendors/yoke.icd
expect_status 0 "$YOKE_TEST_BUILD/tools/yoke-info" --config "$YOKE_CONFIG"
grep -q 'Yoke.*its device is made of the others' out || fail 'libyoke does not leave the Yoke platform out'
expect_status 0 "$program"
[ "$(cat out)" = '2 platforms: Yoke' ] || fail 'the platform does not work beside others'
rm vendors/yoke.icd

if command -v mpirun >/dev/null; then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    expect_status 0 mpirun -n 2 "$run" --report "$program"
    [ "$(grep -c '^square ' err)" = 2 ] || fail 'not every rank reports'
fi
