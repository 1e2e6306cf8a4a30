"""Print the tables of docs/speed.md."""

import argparse
import tempfile
from pathlib import Path

from scripts.benchmark.rows import ROWS, Bench


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark", description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a venv that has codexlint installed")
    parser.add_argument("--agnix", type=Path, metavar="PROGRAM", help="default: the one in that folder")
    parser.add_argument("--clones", type=Path, metavar="DIR", help="real repositories; two rows need them")
    parser.add_argument("--trees", type=Path, metavar="DIR", help="real trees to make the many projects from")
    parser.add_argument("--only", action="append", choices=ROWS, help="may be repeated; default: every row")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=20, help="of the quick rows; the slow ones take a sixth of it")
    arguments = parser.parse_args()
    programs = arguments.programs.absolute()
    agnix, clones, real_trees = (
        path and path.absolute() for path in (arguments.agnix, arguments.clones, arguments.trees)
    )
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            codexlint=programs / "codexlint",
            python=programs / "python",
            agnix=agnix or programs / "agnix",
            scratch=Path(scratch).resolve(),
            clones=clones,
            real_trees=real_trees,
            seed=arguments.seed,
            rounds=arguments.rounds,
        )
        last_heading = None
        for name in arguments.only or ROWS:
            heading, rows = ROWS[name]
            if heading != last_heading:
                print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
            last_heading = heading
            for row in rows(bench):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
