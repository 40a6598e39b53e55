import ast
import sys
from pathlib import Path

import pytest
from helpers import run

import cssc

LAYERS = [
    {"arrays", "errors", "formulas", "memory", "partials", "progress"},
    {"files"},
    {"delivery", "lock", "workers"},
    {"constraints", "graph", "media", "descriptors", "encoders"},
    {"solvers"},
    {"baselines", "datasets"},
    {"features", "experiments"},
    {"reports"},
    {"papers", "exports"},
    {"corrections"},
    {"pipeline"},
    {"review"},
    {"cli"},
]
ON_ARRAYS_ALONE = {"arrays", "constraints", "graph", "solvers", "baselines"}


def imported_parts(part):
    root = Path(cssc.__file__).parent
    files = [*root.glob(f"{part}.py"), *root.glob(f"{part}/**/*.py")]
    assert files
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    modules = (node.module for node in nodes if isinstance(node, ast.ImportFrom))
    return {module.split(".")[1] for module in modules if module.startswith("cssc.")}


@pytest.mark.parametrize("level", range(len(LAYERS)))
def test_imports_point_one_way(level):
    for part in LAYERS[level]:
        assert imported_parts(part) <= {part}.union(*LAYERS[:level])
        assert part not in ON_ARRAYS_ALONE or imported_parts(part) <= ON_ARRAYS_ALONE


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
