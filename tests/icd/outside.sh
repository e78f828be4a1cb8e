#!/usr/bin/env bash
# Runs the tests of piglit, PyOpenCL and CLBlast from Debian's packages on PoCL directly and through yoke-run,
# and fails if one passes less through Yoke. See docs/yoke-run.md for the variables.
# shellcheck disable=SC2317 # the functions of a suite are called by its name
set -uo pipefail

here=$YOKE_TEST_SOURCE/tests/icd
results=${RESULTS:-$YOKE_TEST_BUILD/tests/outside}
pyopencl_tests=/usr/share/doc/python-pyopencl-doc/examples
pytest=(/usr/bin/python3 -m pytest -q -rs -p no:cacheprovider)
read -r -a suites <<<"${SUITES:-piglit pyopencl clblast}"
read -r -a ways <<<"${WAYS-split balanced}"

# Each prints a line for each test: its name and its command.
list_piglit() {
    (cd /usr/bin && piglit print-cmd --format '{name}|{command}' cl) |
        awk -F '|' '{ gsub(/[ \/]/, "_", $1); sub(/^\.\./, "/usr", $2); print $1, $2 }'
}

list_pyopencl() {
    (cd "$pyopencl_tests" && grep -o '^def test_[A-Za-z0-9_]*' test_*.py) |
        awk -F ':def ' -v run="${pytest[*]} $pyopencl_tests" '{ print $1 "::" $2, run "/" $1 "::" $2 }'
}

list_clblast() {
    for program in /usr/bin/clblast_test_*; do
        echo "${program##*_} $program"
    done
}

# Each reads a test's output and prints how many of its cases passed.
count_piglit() {
    grep -c '^PIGLIT: .*"pass"'
}

count_pyopencl() {
    tail -n 1 | awk '{ for (i = 2; i <= NF; i++) if ($i ~ /^passed/) sum += $(i - 1) } END { print sum + 0 }'
}

count_clblast() {
    awk '/ test\(s\) passed/ { sum += $1 } END { print sum + 0 }'
}

# The order is a fixed shuffle, so that the first tests are a fair sample.
choose() { # SUITE
    "list_$1" | sort -u | grep -E "^[^ ]*(${MATCH:-})" | shuf --random-source=<(seq 999999) | sed -n "1,${FIRST:-\$}p"
}

run_in_way() { # WAY COMMAND...
    local way=$1
    shift
    local settings=(POCL_DEVICES='basic basic' YOKE_CONFIG="$here/separate.json")
    case $way in
    direct) POCL_DEVICES=pthread timeout "${SECONDS_EACH:-1800}" "$@" ;;
    split) settings+=(YOKE_SPLIT=even) ;&
    *) env "${settings[@]}" timeout "${SECONDS_EACH:-1800}" "$YOKE_TEST_BUILD/tools/run/yoke-run" "$@" ;;
    esac
}

# Prints the cases that passed, or -1 if the test failed. A count of at least WANTED is kept from last time.
passes() { # WAY WANTED SUITE NAME COMMAND...
    local way=$1 wanted=$2 suite=$3 file=$results/$1/$3/$4
    shift 4
    if [ ! -s "$file.count" ] || [ "$(<"$file.count")" -lt "$wanted" ]; then
        mkdir -p "${file%/*}"
        if (cd "$results" && run_in_way "$way" "$@") </dev/null >"$file.log" 2>&1; then
            "count_$suite" <"$file.log" >"$file.count"
        else
            echo -1 >"$file.count"
        fi
    fi
    cat "$file.count"
}

compare() { # SUITE
    local name command way wanted least got tests=0 direct=0 status=0
    local -A same=() excepted=()
    while read -r name command; do
        read -r -a command <<<"$command"
        wanted=$(passes direct -1 "$1" "$name" "${command[@]}")
        tests=$((tests + 1))
        [ "$wanted" -gt 0 ] || continue
        direct=$((direct + 1))
        least=$wanted
        ! grep -qxF "$1/$name" "$here/exceptions.txt" || least=0
        for way in "${ways[@]}"; do
            got=$(passes "$way" "$least" "$1" "$name" "${command[@]}")
            if [ "$got" -ge "$wanted" ]; then
                same[$way]=$((${same[$way]:-0} + 1))
            elif [ "$got" -ge "$least" ]; then
                excepted[$way]=$((${excepted[$way]:-0} + 1))
            else
                echo "FAIL: see $results/$way/$1/$name.log"
                status=1
            fi
        done
    done < <(choose "$1")
    echo "$1: $direct of $tests tests pass directly"
    for way in "${ways[@]}"; do
        echo "$1, $way: ${same[$way]:-0} of those pass through Yoke, and ${excepted[$way]:-0} skip cases as listed"
    done
    [ "$direct" -gt 0 ] && return $status
}

mkdir -p "$results/vendors"
echo libpocl.so.2 >"$results/vendors/pocl.icd"
export OCL_ICD_VENDORS=$results/vendors PYOPENCL_NO_CACHE=1 PYTHONDONTWRITEBYTECODE=1
export POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles a kernel again for each shape of launch
unset OCL_ICD_FILENAMES YOKE_CONFIG YOKE_DEVICES YOKE_SPLIT

status=0
for suite in "${suites[@]}"; do
    compare "$suite" || status=1
done
exit $status
