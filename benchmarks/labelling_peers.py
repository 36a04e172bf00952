"""Times OpenCV, and CuPy if there is one, on the image of labelling.hpp."""

import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 8192


def scrambled(index: NDArray[np.uint64]) -> NDArray[np.uint64]:
    x = (index + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        x = (x ^ (x >> 32)) * np.uint64(0xD6E8FEB86659FD93)
    return x ^ (x >> 32)


def block_image() -> NDArray[np.uint8]:
    blocks = (scrambled(np.arange((SIDE // 4) ** 2, dtype=np.uint64)) & 1).astype(np.uint8)
    return blocks.reshape(SIDE // 4, -1).repeat(4, axis=0).repeat(4, axis=1)


def digest_of(labels: NDArray[np.int32], components: int) -> int:
    """As labelling.hpp has it, where a component's label is its first pixel."""
    indices = np.arange(SIDE**2).reshape(SIDE, SIDE)
    firsts = np.full(components + 1, SIDE**2)
    np.minimum.at(firsts, labels.ravel(), indices.ravel())
    firsts[0] = -1
    terms = (
        scrambled(scrambled(places.astype(np.uint64)) + firsts[row].astype(np.uint64))
        for places, row in zip(indices, labels, strict=True)
    )
    return (components + sum(int(row.sum()) for row in terms)) % 2**64


def measure(
    suite: str,
    peer: str,
    touching: int,
    count: Callable[[], int],
    labels: Callable[[], NDArray[np.int32]],
) -> None:
    components = count()  # not timed
    times = []
    for _ in range(9):
        start = time.perf_counter()
        count()
        times.append(time.perf_counter() - start)
    seconds = min(times) if suite == "host" else statistics.median(times)
    task = f"label {touching}-connected"
    print(f"{task:<29} {peer:<9} {1e3 * seconds:12.6f}")
    if path := os.environ.get("WEFT_BENCH_RESULTS"):
        with Path(path).open("a") as file:
            digest = digest_of(labels(), components)
            print(suite, "", task, "u8", SIDE**2, peer, seconds, digest, sep="\t", file=file)


def with_opencv(image: NDArray[np.uint8], labels: NDArray[np.int32], touching: int) -> int:
    return int(cv2.connectedComponents(image, labels, touching, cv2.CV_32S)[0]) - 1


def with_cupy(image: NDArray[np.uint8], labels: NDArray[np.int32], touching: int) -> int:
    import cupy
    from cupyx.scipy import ndimage

    components = ndimage.label(image, np.ones((3, 3)) if touching == 8 else None, labels)
    cupy.cuda.Device().synchronize()
    return int(components)


def main() -> None:
    image, labels = block_image(), np.zeros((SIDE, SIDE), np.int32)
    for touching in (4, 8):
        measure(
            "host", "OpenCV", touching, partial(with_opencv, image, labels, touching), labels.copy
        )
    if importlib.util.find_spec("cupy"):
        import cupy

        pixels, found = cupy.asarray(image), cupy.asarray(labels)
        for touching in (4, 8):
            measure("gpu", "CuPy", touching, partial(with_cupy, pixels, found, touching), found.get)


if __name__ == "__main__":
    main()
