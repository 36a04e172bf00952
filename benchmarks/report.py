"""Turns the results of the benchmarks into tables and charts."""

import argparse
import csv
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

SUITES = "gpu host busy small kernels algorithms-gpu algorithms-host linkage linalg".split()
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
    for _, _, *case, contender, _, digest in rows:
        if digests.setdefault(tuple(case), digest) != digest:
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


def draw(suite: Suite, names: Sequence[str], peer: str, path: Path) -> None:
    """How many times as fast as the peer each system is, on the largest input of u32."""
    cases = [case for case in suite.cases_of(peer) if case.element == "u32"]
    largest = max((case.size for case in cases), default=0)
    cases = [Case(task, "u32", largest) for task in TASKS[1:]]
    if not any(suite.time(case, peer) for case in cases):
        return
    figure, axes = plt.subplots(figsize=(10, 3.5), layout="constrained")
    for k, name in enumerate(names):
        speeds = [ratio(suite.time(case, peer), suite.time(case, name)) or 0 for case in cases]
        label = "vulkan, less one\nempty submit" if name == "vulkan" else name
        places = [place + 0.4 * k - 0.2 for place in range(len(cases))]
        axes.bar_label(axes.bar(places, speeds, 0.38, label=label), fmt="%.2f", fontsize=8)
    axes.axhline(1, color="grey", linewidth=1, zorder=0, label=peer)
    axes.set_xticks(range(len(cases)), [case.task for case in cases])
    axes.set(title=f"{cases[0].input()} on {suite.hardware}", ylabel=f"Speed, where {peer} is 1")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "weft"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file that WEFT_BENCH_RESULTS named")
    parser.add_argument("folder", type=Path, help="where tables.md and the charts go")
    given = parser.parse_args()

    with given.results.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    require_agreement(rows)
    suites = {name: Suite(row for row in rows if row[0] == name) for name in SUITES}
    hardware = "".join(f"- {name}: {own.hardware}\n" for name, own in suites.items() if own.seconds)
    parts = [f"### {title}\n\n{body}" for title, body in tables(suites).items() if body]
    (given.folder / "tables.md").write_text("\n".join([hardware, *parts]), encoding="utf-8")
    draw(suites["gpu"], ("cuda", "vulkan"), "CUB", given.folder / "gpu.svg")
    draw(suites["host"], ("avx2", "cpu"), "Thrust", given.folder / "host.svg")


if __name__ == "__main__":
    main()
