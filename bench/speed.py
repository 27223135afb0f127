"""Times the whole product, and prints the tables in docs/reference/speed.md. Linux only.

    cargo build --release --bin askgraph --example library_bench
    pip install -r bench/requirements.txt
    python bench/speed.py [PART...]

It needs wrk. Every answer that is timed is checked, and a wrong one stops the run.
"""

import argparse
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from files import built_binary
from product import features, large, targets
from product.bench import Bench
from product.table import Table

RELEASE = Path(__file__).parent.parent / "target/release"

GROUPS: dict[str, tuple[str, Mapping[str, Callable[[Bench], Table]]]] = {
    "targets": (targets.HEADER, targets.PARTS),
    "features": (features.HEADER, features.PARTS),
    "large": (large.HEADER, large.PARTS),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    listed = "\n".join(f"{group}: {', '.join(parts)}" for group, (_, parts) in GROUPS.items())
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"a group or one of its parts\n{listed}")
    add("--binary", type=built_binary, default=str(RELEASE / "askgraph"), help="askgraph")
    add("--library", type=Path, help="library_bench, by default in examples/ beside the binary")
    add("--inputs", type=Path, default=RELEASE.parent / "speed", help="keeps the generated inputs")
    add("--seed", type=int, default=1)
    add("--repeat", type=int, default=5, help="samples of a figure; quick ones get more")
    add("--seconds", type=int, default=10, help="of each turn of load over HTTP")
    add("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    known = {name for group, (_, parts) in GROUPS.items() for name in (group, *parts)}
    if unknown := set(options.parts) - known:
        parser.error(f"{', '.join(sorted(unknown))}: the parts are\n{listed}")
    binary = options.binary.resolve()
    library = (options.library or binary.parent / "examples/library_bench").resolve()
    if options.library and not library.is_file():
        parser.error(f"{library} is missing: cargo build --release --example library_bench")
    inputs = options.inputs.resolve() / f"seed-{options.seed}"
    inputs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=inputs.parent) as scratch:
        bench = Bench(
            binary=binary,
            library=library if library.is_file() else None,
            inputs=inputs,
            scratch=Path(scratch),
            seed=options.seed,
            repeat=options.repeat,
            seconds=options.seconds,
            by_cpu=options.cpu,
        )
        for group, (header, parts) in GROUPS.items():
            wanted = [name for name in parts if {name, group} & set(options.parts or known)]
            if wanted:
                print(f"\n## {group.capitalize()}\n\n{header}", flush=True)
            for cells in (row for name in wanted for row in parts[name](bench)):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
