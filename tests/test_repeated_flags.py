import pytest
from typer.main import get_command
from typer.testing import CliRunner

from cssc.cli.main import app
from cssc.support.errors import UserError


def error_of(*arguments):
    error = CliRunner().invoke(app, arguments).exception
    assert isinstance(error, UserError)
    return str(error)


def test_no_option_of_any_command_is_dropped():
    options = [
        (name, parameter.opts[0])
        for name, command in get_command(app).commands.items()
        for parameter in command.params
        if parameter.param_type_name == "option" and not parameter.is_flag
    ]
    assert {("classify", "--labels"), ("review", "--port"), ("export", "--folders")} < set(options)
    for command, flag in options:
        assert f"{flag} 1 and {flag} 2 are both given" in error_of(command, flag, "1", f"{flag}=2")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--folder-labels --no-folder-labels", "Leave one out"),
        ("--names cat --names dog", "--names once, with commas"),
        ("--labels a.csv --labels b.csv", "labels.csv into the subfolder"),
        ("--tags --tags --window 2 --window=2", "gone does not exist"),
    ],
)
def test_a_repeat_gets_its_remedy_unless_it_says_the_same(flags, message, tmp_path):
    assert message in error_of("classify", str(tmp_path / "gone"), "--out", "o", *flags.split())
