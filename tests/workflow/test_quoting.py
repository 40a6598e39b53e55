import re
import shlex

from helpers import snakemake, write_photos

from cssc.drivers.call import pack_call, unpack_call


def test_no_shell_can_misread_a_jobs_command(tmp_path):
    """Snakemake's quoting for cmd.exe protects neither these signs nor a quotation mark."""
    pattern = '^(across|down)&?%x%!"?'
    write_photos(tmp_path / "data/R&D 100%")
    (tmp_path / "config.yaml").write_text(f"descriptors: [lbp]\nlabel_pattern: '{pattern}'")
    said = snakemake(tmp_path, "--dry-run", "--printshellcmds", "features")
    commands = [shlex.split(line) for line in re.findall(r"-m cssc\.drivers\.job (.*)", said)]
    assert commands
    assert not set('&|<>^%!"') & {sign for command in commands for sign in "".join(command)}
    assert unpack_call(commands[0][-1])["config"]["label_pattern"] == pattern


def test_the_names_of_a_thousand_shards_fit_into_a_command_on_windows():
    failures = [f"features/sets/photos/failures/{shard}.json" for shard in range(1000)]
    assert len(pack_call({"files": {"failures": failures}})) < 8191 / 2
