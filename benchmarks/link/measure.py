"""Times whole runs of weft-link: beside Splink on historical_50k, and on generated people."""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

Command = Sequence[str | Path]

HISTORICAL_FIELDS = (
    "first_name:name",
    "surname:name",
    "dob:date",
    "postcode:id",
    "birth_place:category",
    "occupation:category",
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: Command, work: Path) -> Cost:
    """By GNU time: a child of this process would count this process's memory as its own."""
    done = subprocess.run(
        ["time", "--format=%e %M", f"--output={work / 'cost'}", *command],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(done.stderr)
    seconds, kibibytes = (work / "cost").read_text().split()
    return Cost(float(seconds), int(kibibytes) * 1024 / 1e6)


def clusters_in(path: Path) -> dict[str, str]:
    with path.open(newline="", encoding="utf-8") as file:
        return {row["id"]: row["cluster"] for row in csv.DictReader(file)}


def pairs_among(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def f1_of(output: Path, truth: Path) -> float:
    found, true = clusters_in(output), clusters_in(truth)
    right = pairs_among((found[key], cluster) for key, cluster in true.items())
    return 2 * right / (pairs_among(found.values()) + pairs_among(true.values()))


def contest(commands: dict[str, Command], truth: Path, work: Path, runs: int) -> list[Cost]:
    """Each command gets its output as a last argument. They take turns."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            costs[name].append(cost_of([*command, work / f"{name}.out"], work))
    medians = []
    for name, own in costs.items():
        median = Cost(
            statistics.median(cost.seconds for cost in own),
            statistics.median(cost.megabytes for cost in own),
        )
        f1 = f1_of(work / f"{name}.out", truth)
        print(f"{name:<32} {median.seconds:7.2f} s {median.megabytes:7.0f} MB   F1 {f1:.4f}")
        medians.append(median)
    return medians


def beside_splink(link: Command, data: Path, work: Path, runs: int) -> None:
    people = data / "historical_50k.csv"
    if not people.exists():
        print("historical_50k is left out: it is not in WEFT_LINKAGE_DATA")
        return
    fields = [f"--field={field}" for field in HISTORICAL_FIELDS]
    peer = Path(__file__).with_name("with_splink.py")
    commands: dict[str, Command] = {
        "historical_50k, weft-link": [*link, people, *fields, "--output"],
        "historical_50k, Splink": [sys.executable, peer, people],
    }
    ours, theirs = contest(commands, data / "historical_50k.truth.csv", work, runs)
    print(
        f"Splink takes {theirs.seconds / ours.seconds:.1f} times the time "
        f"and {theirs.megabytes / ours.megabytes:.1f} times the memory"
    )


def whole_job(link: Command, people: Path, truth: Path, work: Path) -> Command:
    """Next month's run: with an earlier output, 1,000 decisions and every new table."""
    earlier, review, decisions = work / "earlier.csv", work / "review.csv", work / "decisions.csv"
    cost_of([*link, people, f"--review={review}", f"--output={earlier}"], work)
    true = clusters_in(truth)
    with review.open(newline="", encoding="utf-8") as file:
        pairs = [(row["left_id"], row["right_id"]) for row in islice(csv.DictReader(file), 1000)]
    lines = [f"{a},{b},{'match' if true[a] == true[b] else 'different'}\n" for a, b in pairs]
    decisions.write_text("".join(["left_id,right_id,decision\n", *lines]))
    inputs = [people, f"--previous={earlier}", f"--decisions={decisions}"]
    outputs = [f"--{name}={work / name}" for name in ("review", "merged", "summary")]
    return [*link, *map(str, inputs), *outputs, "--with-columns", "--output"]


def on_ranks(link: Command, people: Path, ranks: int, work: Path) -> None:
    """Each rank has one thread, and the process that they stand beside has one for each rank."""
    alone = cost_of([*link, people, f"--threads={ranks}", f"--output={work / 'alone'}"], work)
    launch: Command = [Path(__file__).parents[2] / "cmake/launch.sh", "mpiexec", str(ranks)]
    timed = ["time", "--format=%M", "--append", f"--output={work / 'peaks'}"]
    outputs = [f"--output={work / 'shared'}", f"--summary={work / 'summary'}"]
    (work / "peaks").write_text("")
    shared = cost_of([*launch, *timed, *link, people, "--threads=1", *outputs], work)
    if (work / "shared").read_bytes() != (work / "alone").read_bytes():
        sys.exit(f"the output of {ranks} ranks differs")
    peak = max(map(int, (work / "peaks").read_text().split())) * 1024 / 1e6
    summary = json.loads((work / "summary").read_text())
    print(
        f"{ranks} ranks: {shared.seconds:.1f} s beside {alone.seconds:.1f}; at most {peak:.0f} MB, "
        f"{peak / alone.megabytes:.3f} of {alone.megabytes:.0f}; "
        f"{summary['bytes_sent'] / summary['counts']['rows']:.0f} bytes sent for each row"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of weft-link and weft-people")
    parser.add_argument("data", type=Path, help="the folder of the public data")
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--backend", default="avx2")
    parser.add_argument("--ranks", type=int, nargs="*", default=[], help="such as 4 16")
    given = parser.parse_args()

    link = [given.programs / "weft-link", "--id=id", f"--backend={given.backend}"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        beside_splink(link, given.data, work, given.runs)
        people, truth = work / "people.csv", work / "truth.csv"
        for rows in given.rows:
            subprocess.run(
                [given.programs / "weft-people", people, f"--rows={rows}", f"--truth={truth}"],
                check=True,
            )
            commands: dict[str, Command] = {
                f"{rows:,} people": [*link, people, "--output"],
                f"{rows:,} people, whole job": whole_job(link, people, truth, work),
            }
            contest(commands, truth, work, given.runs)
            for ranks in given.ranks:
                on_ranks(link, people, ranks, work)


if __name__ == "__main__":
    main()
