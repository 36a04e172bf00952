"""Turns the results of the benchmarks into tables and a chart."""

import argparse
import csv
import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

SUITES = (
    "gpu host busy small functors kernels algorithms-gpu algorithms-host linkage linalg"
).split()
# The grids of the sorts, with their peers.
GRIDS = {"sorts-gpu": "CUB", "sorts-one-thread": "vqsort", "sorts-all-threads": "IPS4o"}
TASKS = ("copy", "sum", "scan", "copy_if", "run-length", "reduce_by_key", "sort", "sort pairs")

# The bytes that must move, as a share of those of a copy: for 4-byte elements, and for 8-byte ones.
FLOORS = {
    "copy": (1, 1),
    "sum": (0.5, 0.5),
    "scan": (1, 1),
    "copy_if": (0.75, 0.75),
    "run-length": (5 / 8, 19 / 32),
    "reduce_by_key": (9 / 8, 9 / 8),
}


@dataclass(frozen=True)
class Case:
    task: str
    element: str
    size: int

    def plain_task(self) -> str:
        return self.task.partition(" (")[0]

    def order(self) -> tuple[int, str]:
        plain = self.plain_task()
        return TASKS.index(plain) if plain in TASKS else len(TASKS), self.task

    def input(self) -> str:
        is_power = self.size >= 1024 and self.size.bit_count() == 1
        count = f"2^{self.size.bit_length() - 1}" if is_power else f"{self.size:,}"
        return f"{count} {self.element}"


class Suite:
    """The seconds of each contender in each case."""

    def __init__(self, rows: Iterable[list[str]]) -> None:
        self.hardware = ""
        self.seconds: dict[Case, dict[str, float]] = {}
        for _, hardware, task, element, size, contender, seconds, _ in rows:
            case = Case(task, element, int(size))
            self.hardware = self.hardware or hardware
            self.seconds.setdefault(case, {})[contender] = float(seconds)

    def time(self, case: Case, contender: str) -> float | None:
        return self.seconds.get(case, {}).get(contender)

    def cases_of(self, contender: str) -> list[Case]:
        return [case for case, times in self.seconds.items() if contender in times]


def require_agreement(rows: Iterable[list[str]]) -> None:
    digests: dict[tuple[str, ...], str] = {}
    for suite, _, *case, contender, _, digest in rows:
        if digests.setdefault((suite if suite in GRIDS else "", *case), digest) != digest:
            sys.exit(f"{contender} has another result for {', '.join(case)}")


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part and whole else None


def shown(number: float | None) -> str:
    if number is None:
        return ""
    return f"{number:.2f}" if 0.1 <= number < 10 else f"{number:#.3g}".removesuffix(".")


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) if len(lines) > 2 else ""


def by_input(cases: Sequence[Case], cell: Callable[[Case], str]) -> str:
    """A row for each task, and a column for each input."""
    inputs = list(dict.fromkeys(case.input() for case in cases))
    cells = {(case.task, case.input()): cell(case) for case in cases}
    tasks = dict.fromkeys(case.task for case in sorted(cases, key=Case.order))
    rows = [[task, *(cells.get((task, each), "") for each in inputs)] for task in tasks]
    return table(["Task", *inputs], rows)


def beside(suite: Suite, own: str, peer: str) -> str:
    cases = [case for case in suite.cases_of(own) if suite.time(case, peer)]
    return by_input(cases, lambda case: shown(ratio(suite.time(case, own), suite.time(case, peer))))


def in_milliseconds(suite: Suite, wanted: Callable[[Case], bool]) -> str:
    cases = sorted(filter(wanted, suite.seconds), key=Case.order)
    names = list(dict.fromkeys(name for case in cases for name in suite.seconds[case]))
    rows = [
        [case.task, case.input(), *(shown(ratio(suite.time(case, name), 1e-3)) for name in names)]
        for case in cases
    ]
    return table(["Task", "Input", *names], rows)


def copy_time(suite: Suite, case: Case, copier: str) -> float | None:
    return suite.time(Case("copy", case.element, case.size), copier)


def with_floor(gpu: Suite, case: Case) -> str:
    peer, copy = gpu.time(case, "CUB"), copy_time(gpu, case, "CUB")
    floor = FLOORS.get(case.plain_task())
    cell = shown(ratio(peer, 1e-3))
    if floor is None or copy is None or case.task == "copy":
        return cell
    return f"{cell} ({shown(ratio(copy * floor[case.element == 'u64'], peer))})"


def in_memcpys(host: Suite, name: str) -> str:
    cases = [case for case in host.cases_of(name) if copy_time(host, case, "memcpy")]
    return by_input(
        cases, lambda case: shown(ratio(host.time(case, name), copy_time(host, case, "memcpy")))
    )


def shares_by_size(grid: Suite, own: str, peer: str) -> dict[int, list[float]]:
    found: dict[int, list[float]] = {}
    for case in sorted(grid.cases_of(own), key=lambda case: case.size):
        if share := ratio(grid.time(case, own), grid.time(case, peer)):
            found.setdefault(case.size, []).append(share)
    return found


def means_and_worst(grid: Suite, peer: str) -> str:
    rows = [
        [own, f"{size:,}", shown(statistics.geometric_mean(shares)), shown(max(shares))]
        for own in ("cuda", "vulkan", "avx2")
        for size, shares in shares_by_size(grid, own, peer).items()
    ]
    return table(["System", "Rows", "Geometric mean", "Worst"], rows)


def tables(suites: dict[str, Suite]) -> dict[str, str]:
    gpu, host, busy = suites["gpu"], suites["host"], suites["busy"]
    return {
        "cuda, as a share of CUB's time": beside(gpu, "cuda", "CUB"),
        "vulkan less one empty submit, as a share of CUB's time": beside(gpu, "vulkan", "CUB"),
        "CUB in ms, and the floor as a share of that": by_input(
            gpu.cases_of("CUB"), lambda case: with_floor(gpu, case)
        ),
        "cuda, as a share of Thrust's time": beside(gpu, "cuda", "Thrust"),
        "Other times on the GPU, in ms": in_milliseconds(
            gpu, lambda case: not {"CUB", "Thrust"} & gpu.seconds[case].keys()
        ),
        **{f"{name} in memcpys": in_memcpys(host, name) for name in ("avx2", "cpu")},
        **{
            f"avx2, as a share of the time of {peer}": beside(host, "avx2", peer)
            for peer in ("Thrust", "std::par")
        },
        "Other times on the host, in ms": in_milliseconds(
            host, lambda case: case.task == "copy" or case.task.startswith("label")
        ),
        "avx2 beside a busy process, in quiet times": by_input(
            busy.cases_of("avx2"),
            lambda case: shown(ratio(busy.time(case, "avx2"), host.time(case, "avx2"))),
        ),
        "Small inputs, as a share of the serial time": beside(suites["small"], "avx2", "serial"),
        "Functors, as a share of the plain loop's time": beside(
            suites["functors"], "avx2", "plain"
        ),
        **{
            f"Sorts, as shares of the time of {peer}": means_and_worst(suites[name], peer)
            for name, peer in GRIDS.items()
        },
        "Kernels and chains, in ms": in_milliseconds(suites["kernels"], lambda _: True),
        "Algorithms on the GPU, in ms": in_milliseconds(suites["algorithms-gpu"], lambda _: True),
        "Algorithms on the host, in ms": in_milliseconds(suites["algorithms-host"], lambda _: True),
        "Entity resolution, in ms": in_milliseconds(suites["linkage"], lambda _: True),
        **{
            f"Linear algebra on {name}, as a share of the direct call": beside(
                suites["linalg"], name, "direct"
            )
            for name in ("cuda", "vulkan", "avx2", "cpu")
        },
        "Linear algebra, in ms": in_milliseconds(suites["linalg"], lambda _: True),
    }


def draw(suites: dict[str, Suite], path: Path) -> None:
    """Each system's sorts beside its peer's: the mean at each size, and the range."""
    lines = [("sorts-gpu", "cuda"), ("sorts-gpu", "vulkan"), ("sorts-one-thread", "avx2")]
    figure, panels = plt.subplots(1, len(lines), figsize=(10, 3), layout="constrained", sharey=True)
    for axes, (name, own) in zip(panels, lines, strict=True):
        found = shares_by_size(suites[name], own, GRIDS[name])
        sizes, shares = list(found), list(found.values())
        axes.fill_between(sizes, list(map(min, shares)), list(map(max, shares)), alpha=0.2)
        axes.plot(sizes, list(map(statistics.geometric_mean, shares)), marker="o")
        axes.axhline(1, color="grey", linewidth=1)
        axes.set(title=f"{own} beside {GRIDS[name]}", xscale="log", xlabel="Rows", yscale="log")
        axes.set_yticks([0.25, 0.5, 1, 2, 4], ["0.25", "0.5", "1", "2", "4"])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Share of the peer's time")
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "weft"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file that WEFT_BENCH_RESULTS named")
    parser.add_argument("folder", type=Path, help="where tables.md and the chart go")
    given = parser.parse_args()

    with given.results.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    require_agreement(rows)
    suites = {name: Suite(row for row in rows if row[0] == name) for name in (*SUITES, *GRIDS)}
    hardware = "".join(f"- {name}: {own.hardware}\n" for name, own in suites.items() if own.seconds)
    parts = [f"### {title}\n\n{body}" for title, body in tables(suites).items() if body]
    (given.folder / "tables.md").write_text("\n".join([hardware, *parts]), encoding="utf-8")
    draw(suites, given.folder / "sorts.svg")


if __name__ == "__main__":
    main()
