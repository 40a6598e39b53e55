"""Run benchmarks, and put each one's table in its place in docs/benchmarks.md."""

import argparse
import re
from importlib import import_module
from pathlib import Path

from cssc.errors import UserError
from cssc.files import write_text

NAMES = (
    "accuracy",
    "everyday",
    "lasting",
    "solver",
    "photos",
    "encoder",
    "names",
    "clips",
    "windows",
    "cores",
    "folder",
    "review",
    "scale",
)
PAGE = Path(__file__).parent.parent / "docs/benchmarks.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(NAMES)}; all by default")
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds the papers' data")
    arguments = parser.parse_args()
    for name in arguments.names or NAMES:
        if name not in NAMES:
            parser.error(f"there is no benchmark {name!r}")
        try:
            tables = import_module(f"benchmarks.{name}").run(arguments.data.resolve())
        except UserError as error:
            parser.exit(1, f"{name}: {error}\n")
        print(tables, flush=True)
        before, _, after = re.split(
            f"(?s)(<!-- {name} -->.*<!-- end of {name} -->)", PAGE.read_text("utf-8")
        )
        write_text(PAGE, f"{before}<!-- {name} -->\n{tables}\n<!-- end of {name} -->{after}")


if __name__ == "__main__":
    main()
