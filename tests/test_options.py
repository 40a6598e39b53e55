"""Each option is declared once, and all ways of giving it follow."""

import pytest
from typer.main import get_command

from cssc.cli.main import app
from cssc.drivers.config import DatasetConfig
from cssc.options import Options
from cssc.support.errors import UserError

SHARED = (
    "--out --cores --labels --pairs --features --model --closed --window --sort --folder-labels"
    " --doubt-below --visit-gap --tags --background --people --false-alarms"
)
FLAGS = {
    "classify": f"{SHARED} --names --curves --refit-vocabulary",
    "apply": f"{SHARED} --watch",
    "review": f"{SHARED} --names --sorter --port --no-browser",
}


@pytest.mark.parametrize("command", FLAGS)
def test_the_commands_have_the_flags_that_the_manual_shows(command):
    flags = [
        parameter
        for parameter in get_command(app).commands[command].params
        if parameter.opts[0][0] == "-"
    ]
    assert {flag.opts[0] for flag in flags} == set(FLAGS[command].split())
    assert all(flag.help for flag in flags)


def test_a_keyword_and_its_key_give_the_same(tmp_path):
    keywords = {
        "features": "LBP, phog",
        "names": ("b", "a"),
        "labels": tmp_path / "l.csv",
        "window": 2,
    }
    keys = {
        "descriptors": ["lbp", "phog"],
        "names": ["a", "b"],
        "labels_file": str(tmp_path / "l.csv"),
    }
    in_config = DatasetConfig.of(keys | {"window": "2"}, "config.yaml")
    assert (
        Options.of_keywords(keywords | {"closed": None, "model": ""}).given() == in_config.given()
    )


def test_a_mistake_names_the_option():
    with pytest.raises(TypeError, match="did you mean 'features'"):
        Options.of_keywords({"feature": "lbp"})
    with pytest.raises(UserError, match=r"^folder_labels: .*'maybe'"):
        Options.of_keywords({"folder_labels": "maybe"})
