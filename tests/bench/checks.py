#!/usr/bin/env python3
"""Times `kpad run --check` on the examples, beside another kpad, such as the last release's. The two take turns."""

import os
import statistics
import subprocess
import time
from pathlib import Path

from measuring import parser_for, scratch_folder

EXAMPLES = Path(__file__).resolve().parents[2] / "resources/examples"


def check_ms(kpad: str, cache: Path, project: Path) -> float | None:
    """None where that kpad cannot run the project. A finding, with status 1, is an outcome."""
    command = [kpad, "run", str(project), "--check", "--timeout", "600"]
    start = time.perf_counter()
    outcome = subprocess.run(command, capture_output=True, check=False, env=os.environ | {"KERNELPAD_CACHE_DIR": str(cache)})
    return 1000 * (time.perf_counter() - start) if outcome.returncode < 2 else None


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("other", help="the kpad to compare with")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Example | Other, ms | This, ms | Ratio |\n|---|---|---|---|")
    with scratch_folder() as folder:
        sides = [(arguments.other, folder / "other"), (arguments.kpad, folder / "this")]
        for project in sorted(EXAMPLES.glob("0[1-7]*/*.kpad")):
            # The first round fills the caches.
            rounds = [[check_ms(*side, project) for side in sides] for _ in range(arguments.repeats + 1)][1:]
            times = [[each for each in side if each is not None] for side in zip(*rounds)]
            if all(times):
                other, this = (statistics.median(each) for each in times)
                print(f"| {project.stem} | {other:,.0f} | {this:,.0f} | {this / other:.2f} |", flush=True)


if __name__ == "__main__":
    main()
