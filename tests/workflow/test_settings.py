import pytest

from cssc.errors import UserError
from cssc.pipeline import TEMPLATE
from cssc.pipeline.project import Project
from cssc.pipeline.settings import load_settings, schema


@pytest.fixture
def project(tmp_path):
    (tmp_path / "data/007").mkdir(parents=True)

    def project(text, **overrides):
        (tmp_path / "config.yaml").write_bytes(text.encode())
        return Project(load_settings(tmp_path / "config.yaml", overrides), tmp_path)

    return project


def test_the_shipped_file_holds_the_defaults(tmp_path):
    assert load_settings(TEMPLATE / "config.yaml") == load_settings(tmp_path / "none.yaml")


def test_every_key_is_documented():
    manual = (TEMPLATE / "docs/configuration.md").read_text(encoding="utf-8")
    keys = (
        schema()["properties"]
        | schema()["properties"]["datasets"]["additionalProperties"]["properties"]
    )
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_values_mean_what_the_user_meant(project):
    text = "\ufeffsigma: 1e-3\r\ncurves: no\r\narchives:\r\n"
    text += "datasets:\r\n  007:\r\n    classes: [no, 010]\r\n    labels: 10\r\n"
    dataset = project(text, trials=3)["007"]
    assert (dataset.sigma, dataset.curves, dataset.labels, dataset.trials) == (
        0.001,
        False,
        [10],
        3,
    )
    assert dataset.selection.classes == ("no", "010")


def test_the_papers_sets_keep_their_descriptors_and_gain_the_users_methods(project):
    text = (
        "descriptors: [lbp]\nmethods: [{estimator: sklearn.svm.SVC, params: {C: 1e2, kernel: rbf}}]"
    )
    caltech = project(text)["caltech256"]
    assert caltech.descriptors == ["phog", "sift", "covariance", "lbp"]
    assert caltech.methods["SVC"].params == {"C": 100, "kernel": "rbf"}
    assert "s4vm_rbf" in caltech.methods
    assert list(project(text)["007"].methods) == ["SVC"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails: 3", "unknown key 'trails'; did you mean 'trials'"),
        ("datasets: {'007': {sigam: 1}}", "datasets.007: unknown key 'sigam'"),
        ("datasets: {'070': {seed: 1}}", "unknown data set '070'"),
        ("trials: many", "trials: 'many' is not of type 'integer'"),
        ("sigma: nan", "sigma"),
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("seed: 1\n\ttrials: 2", "line 2"),
        ("methods: [beleif]", "did you mean 'belief'"),
        ("descriptors: [dino]", "did you mean 'dinov2'"),
        ("label_pattern: (", "regular expression"),
        ("descriptors: [no.such]", "cannot import the descriptor no.such"),
        ("figure_size: 5", "a width and a height"),
        ("datasets: {'007': {results_dir: a}, b: {path: b, results_dir: a}}", "one results_dir"),
        ("- a", "is not of type 'object'"),
    ],
)
def test_a_mistake_is_one_line(project, text, message):
    with pytest.raises(UserError, match=message) as caught:
        project(text)
    assert "\n" not in str(caught.value)
