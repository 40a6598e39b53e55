import ast
import re
import sys
from collections import Counter
from pathlib import Path

import pytest
from helpers import run

import cssc

ROOT = Path(cssc.__file__).parent
LAYERS = [
    {"support"},
    {"constraints", "scenes"},
    {"graph", "media", "descriptors", "encoders"},
    {"solvers"},
    {"baselines", "catalog"},
    {"migrate", "options"},
    {"features", "tables", "verdicts"},
    {"answers", "corrections"},
    {"measures"},
    {"outputs"},
    {"run"},
    {"research"},
    {"drivers"},
    {"review"},
    {"cli"},
]
ON_ARRAYS_ALONE = {"constraints", "graph", "scenes", "solvers", "baselines"}


def parts_imported_by(code):
    """In any spelling. A name of the package itself, such as `__version__`, is no part."""
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("cssc.")} - {"__version__"}


def files_of(part):
    return [*ROOT.glob(f"{part}.py"), *ROOT.glob(f"{part}/**/*.py")]


def imported_parts(part):
    return set().union(*(parts_imported_by(file.read_bytes()) for file in files_of(part)))


def test_every_part_has_a_layer_and_every_spelling_of_an_import_counts():
    assert {path.stem for path in ROOT.glob("[!_]*")} == set().union(*LAYERS)
    code = "from cssc import a\nimport cssc.b.x\ndef f():\n    from cssc.c import y"
    assert parts_imported_by(code) == {"a", "b", "c"}


@pytest.mark.parametrize("level", range(len(LAYERS)))
def test_imports_point_one_way(level):
    for part in LAYERS[level]:
        assert imported_parts(part) <= {part}.union(*LAYERS[:level])
        if part in ON_ARRAYS_ALONE:
            assert imported_parts(part) <= {"support", *ON_ARRAYS_ALONE}
            code = "".join(file.read_text("utf-8") for file in files_of(part))
            assert {*re.findall(r"cssc\.support\.(\w+)", code)} <= {"arrays", "boxes"}


def test_listing_and_planning_do_not_load_the_answers():
    code = "import sys, cssc.catalog.listing, cssc.run.plan, cssc.run.extract; print(*sys.modules)"
    parts = {
        name.split(".")[1] for name in run(sys.executable, "-c", code).split() if "cssc." in name
    }
    assert parts.isdisjoint({"answers", "measures", "corrections", "review"})


def test_no_class_name_is_used_twice():
    files = [*ROOT.rglob("*.py"), *ROOT.parent.glob("benchmarks/*.py")]
    names = [
        name for f in files for name in re.findall(r"(?m)^class _?(\w+)", f.read_text("utf-8"))
    ]
    assert not [name for name, count in Counter(names).items() if count > 1]


def test_the_estimators_load_no_heavy_library():
    code = "import sys; from cssc import CSSC, BeliefCSSC, baselines; print(*sys.modules)"
    assert not {"cv2", "torch", "onnxruntime", "matplotlib", "snakemake"} & set(
        run(sys.executable, "-c", code).split()
    )


def test_faiss_never_shares_a_process_with_scikit_learn(photos, tmp_path):
    """macOS cannot load both of their OpenMP runtimes."""
    code = """import sys, numpy as np, cssc
cssc.classify(sys.argv[1], sys.argv[2], features="sift")
X = np.random.default_rng(0).normal(size=(10_002, 2)) + np.arange(10_002)[:, None] % 2 * 9
model = cssc.BeliefCSSC().fit(X, [0, 1] + [-1] * 10_000)
assert (model.transduction_ == np.arange(10_002) % 2).all()
assert "faiss" not in sys.modules
"""
    run(sys.executable, "-c", code, photos, tmp_path / "out")
