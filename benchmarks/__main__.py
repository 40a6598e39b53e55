"""Run benchmarks, and put each table between its marks in one of the two pages."""

import argparse
import re
from importlib import import_module
from pathlib import Path

from cssc.support.errors import UserError
from cssc.support.files import write_text

NAMES = (
    "accuracy",
    "everyday",
    "fixed_scenes",
    "inspection",
    "frozen",
    "search",
    "mistakes",
    "library",
    "lasting",
    "solver",
    "sizes",
    "special_cases",
    "encoder",
    "names",
    "clips",
    "windows",
    "keeping_up",
    "review",
    "answer_log",
)
ROOT = Path(__file__).parent.parent
PAGES = ROOT / "docs/benchmarks.md", ROOT / "benchmarks/README.md"


def put(name: str, table: str) -> None:
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    (page,) = (page for page in PAGES if start in page.read_text("utf-8"))
    before, after = re.split(f"(?s){start}.*{end}", page.read_text("utf-8"))
    write_text(page, f"{before}{start}\n{table}\n{end}{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(NAMES)}; all by default")
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds the papers' data")
    arguments = parser.parse_args()
    for name in arguments.names or NAMES:
        if name not in NAMES:
            parser.error(f"there is no benchmark {name!r}")
        benchmark = import_module(f"benchmarks.{name}")
        try:
            tables = benchmark.run(arguments.data.resolve())
        except UserError as error:
            parser.exit(1, f"{name}: {error}\n")
        for mark, table in ({name: tables} if isinstance(tables, str) else tables).items():
            print(table, flush=True)
            put(mark, table)


if __name__ == "__main__":
    main()
