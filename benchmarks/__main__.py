"""Run benchmarks, and put each table in docs/benchmarks.md, or in the PAGE that it names."""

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
DOCS = Path(__file__).parent.parent / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(NAMES)}; all by default")
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds the papers' data")
    arguments = parser.parse_args()
    for name in arguments.names or NAMES:
        if name not in NAMES:
            parser.error(f"there is no benchmark {name!r}")
        benchmark = import_module(f"benchmarks.{name}")
        page = DOCS / getattr(benchmark, "PAGE", "benchmarks.md")
        try:
            tables = benchmark.run(arguments.data.resolve())
        except UserError as error:
            parser.exit(1, f"{name}: {error}\n")
        print(tables, flush=True)
        before, _, after = re.split(
            f"(?s)(<!-- {name} -->.*<!-- end of {name} -->)", page.read_text("utf-8")
        )
        write_text(page, f"{before}<!-- {name} -->\n{tables}\n<!-- end of {name} -->{after}")


if __name__ == "__main__":
    main()
