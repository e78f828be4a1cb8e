#!/usr/bin/env python3
"""Times one k-means step of a peer, in single precision, on the shapes of yoke-bench.

Usage: kmeans_peers.py torch|sklearn [ROWSxCOLUMNSxK ...]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

SHAPES = [
    "1048576x16x64",
    "16777216x16x64",
    "5000000x2x3",
    "3000000x7x20",
    "1000000x50x3",
    "1000000x50x100",
    "1000000x7x1000",
    "60000x784x10",
    "10000x16x64",
]


def median_seconds(step: Callable[[], object], repeats: int) -> float:
    step()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_torch(rows: int, columns: int, k: int) -> float:
    """The faster of two ways to sum, on a GPU, from centres on the host to centres on the host."""
    torch = import_module("torch")
    points = torch.rand(rows, columns, device="cuda")
    start = points[:k].cpu()

    def by_index(labels: Any) -> Any:
        return torch.zeros(k, columns, device="cuda").index_add_(0, labels, points)

    def by_product(labels: Any) -> Any:
        return torch.zeros(rows, k, device="cuda").scatter_(1, labels[:, None], 1.0).T @ points

    def step(add_up: Callable[[Any], Any]) -> Any:
        centres = start.cuda()
        labels = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)
        return (add_up(labels) / torch.bincount(labels, minlength=k)[:, None]).cpu()

    return min(median_seconds(partial(step, add_up), 9) for add_up in (by_index, by_product))


def time_sklearn(rows: int, columns: int, k: int) -> float:
    """The difference between a long fit and a short one, which leaves out the set-up."""
    points = import_module("numpy.random").default_rng(1).random((rows, columns), dtype="float32")
    kmeans = import_module("sklearn.cluster").KMeans
    fits = [kmeans(k, init=points[:k], n_init=1, max_iter=steps, tol=0, algorithm="lloyd") for steps in (1, 21)]
    short, long = (median_seconds(partial(fit.fit, points), 3) for fit in fits)
    return (long - short) / int(fits[1].n_iter_ - fits[0].n_iter_)


def main() -> None:
    peers = {"torch": time_torch, "sklearn": time_sklearn}
    if len(sys.argv) < 2 or sys.argv[1] not in peers:
        sys.exit(__doc__)
    for shape in sys.argv[2:] or SHAPES:
        rows, columns, k = map(int, shape.split("x"))
        seconds = peers[sys.argv[1]](rows, columns, k)
        print(f"{sys.argv[1]} {rows} x {columns}, k {k}: {1e3 * seconds:.3f} ms", flush=True)


if __name__ == "__main__":
    main()
