"""Timing on one thread, and the peak memory of a fresh process."""

import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from rgbd_face_ros.frame import Array

Item = TypeVar("Item")
Result = TypeVar("Result")
SPREAD = ["median, ms", "95th percentile, ms"]


def use_one_thread() -> None:
    """For libraries that are loaded already, for those to come, and for child processes."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    threadpool_limits(1)
    cv2.setNumThreads(1)


def timed(work: Callable[[Item], Result], items: Iterable[Item]) -> tuple[Array, list[Result]]:
    """Milliseconds and the result for each item. Making the items is not timed."""
    times, results = [], []
    for item in items:
        start = time.perf_counter()
        results.append(work(item))
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times), results


def spread(times: Array) -> list[str]:
    return [f"{value:.2f}" for value in np.percentile(times, [50, 95])]


def ratio(times: Array, base: Array) -> str:
    return f"{np.median(times) / np.median(base):.1f}"


def in_new_process(work: Callable[..., Result], *arguments: Any) -> tuple[Result, int]:
    """The result, and the process's peak resident memory in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _with_peak(work: Callable[..., Result], *arguments: Any) -> tuple[Result, int]:
    use_one_thread()
    result = work(*arguments)
    # getrusage would give the parent's peak, which a child inherits.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return result, round(int(kibibytes) * 1024 / 1e6)
