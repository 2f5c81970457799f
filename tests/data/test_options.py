"""The reader's options, as a command gets them."""

import dataclasses
import subprocess
import sys

import click
from click.testing import CliRunner

from netsim.cli.reading import reading_options
from netsim.data.options import Options


@click.command()
@click.argument("file")
@reading_options
@click.option("--other", default=1)
def command(file, other, reading):
    return reading


def parse(line):
    return command.main(["x.csv", *line.split()], standalone_mode=False)


def test_only_given_options_are_handed_over():
    assert parse("") == {}
    assert parse("--rt T --where b=1 --where b=2 --labels 0=x,1=y --min-rt 0 --separator tab") == {
        "rt": "T",
        "where": {"b": ["1", "2"]},
        "labels": {"0": "x", "1": "y"},
        "min_rt": 0,
        "separator": "\t",
    }


def test_every_option_has_a_flag():
    usage = CliRunner().invoke(command, ["--help"]).output
    names = {field.name for field in dataclasses.fields(Options)} - {"quiet"}
    assert all(f"--{name.replace('_', '-')} " in usage for name in names)


def test_a_selection_needs_an_equals_sign():
    assert "NAME=VALUE" in CliRunner().invoke(command, ["x.csv", "--where", "block"]).output


def test_the_options_load_nothing_heavy():
    code = "import sys, netsim.cli.reading; sys.exit(bool({'pandas', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
