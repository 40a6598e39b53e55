import pytest

from cssc.drivers import TEMPLATE
from cssc.drivers.config import Config, DatasetConfig, load_config
from cssc.drivers.project import Project
from cssc.research.curve_files import methods
from cssc.support.errors import UserError


@pytest.fixture
def project(tmp_path):
    (tmp_path / "data/007").mkdir(parents=True)

    def project(text, **overrides):
        (tmp_path / "config.yaml").write_bytes(text.encode())
        return Project(load_config(tmp_path / "config.yaml", overrides), tmp_path)

    return project


def test_the_shipped_file_holds_the_defaults(tmp_path):
    assert load_config(TEMPLATE / "config.yaml").model_dump() == Config().model_dump()


def test_every_key_is_documented():
    manual = (TEMPLATE / "docs/configuration.md").read_text(encoding="utf-8")
    keys = {*Config.model_fields, *DatasetConfig.model_fields}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_values_mean_what_the_user_meant(project):
    text = "\ufeffsigma: 1e-3\r\ncurves: no\r\narchives:\r\n"
    text += "datasets:\r\n  007:\r\n    classes: [no, 010]\r\n    labels: 10\r\n"
    dataset = project(text, trials=3)["007"].options
    assert (dataset.sigma, dataset.curves, dataset.labels, dataset.trials) == (
        0.001,
        False,
        [10],
        3,
    )
    assert dataset.classes == ["no", "010"]


def test_the_papers_sets_keep_their_descriptors_and_gain_the_users_methods(project):
    text = (
        "descriptors: [lbp]\nmethods: [{estimator: sklearn.svm.SVC, params: {C: 1e2, kernel: rbf}}]"
    )
    caltech = project(text)["caltech256"]
    assert caltech.options.descriptors == ["phog", "sift", "covariance", "lbp"]
    assert methods(caltech)["SVC"].params == {"C": 100, "kernel": "rbf"}
    assert "s4vm_rbf" in methods(caltech)
    assert list(methods(project(text)["007"])) == ["SVC"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails: 3", "unknown key 'trails'; did you mean 'trials'"),
        ("datasets: {'007': {sigam: 1}}", "datasets.007: unknown key 'sigam'"),
        ("datasets: {'070': {seed: 1}}", "unknown data set '070'"),
        ("trials: many", "trials: .*integer.*'many'"),
        ("sigma: nan", "sigma"),
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("seed: 1\n\ttrials: 2", "line 2"),
        ("methods: [beleif]", "did you mean 'belief'"),
        ("descriptors: [dino]", "did you mean 'dinov2'"),
        ("label_pattern: (", "regular expression"),
        ("descriptors: [no.such]", "cannot import the descriptor no.such"),
        ("figure_size: 5", "a width and a height"),
        ("datasets: {'007': {results_dir: a}, b: {path: b, results_dir: a}}", "one results_dir"),
        ("- a", "give keys and their values"),
    ],
)
def test_a_mistake_is_one_line(project, text, message):
    with pytest.raises(UserError, match=message) as caught:
        project(text)
    assert "\n" not in str(caught.value)
