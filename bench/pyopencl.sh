#!/bin/sh
# Times a compute-bound PyOpenCL expression on the first device directly, and on all through yoke-run.
# Usage: pyopencl.sh [YOKE-RUN [OPTION...]]
set -eu
[ $# -gt 0 ] || set -- yoke-run

time_with() {
    "$@" "${PYTHON:-/usr/bin/python3}" -m timeit -n 3 -r 7 -s '
import pyopencl, pyopencl.array, pyopencl.elementwise
queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))
x = pyopencl.array.arange(queue, 1 << 19, dtype="float32")
y = x.copy()
step = pyopencl.elementwise.ElementwiseKernel(queue.context, "float *y, const float *x",
                                              "y[i] = pow(2 + sin(x[i]), cos(x[i])) + tgamma(2 + sin(y[i]))")
' 'step(y, x).wait()'
}

printf 'directly:         '
time_with env
printf 'through yoke-run: '
time_with "$@"
