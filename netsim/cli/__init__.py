"""The netsim command: a thin skin over the library, which each command imports when it runs."""

from typing import Any

import click

from ..errors import NetsimError
from . import analysing, demo, exploring, groups, running


class _Netsim(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except NetsimError as error:
            raise click.ClickException(str(error)) from error

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Netsim, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="cognetsim", prog_name="netsim")
def main() -> None:
    """Connectionist models of attention and diffusion models, in one engine.

    A MODEL is a name from `netsim list`, a saved model.json, or your own as my_file.py:name. Times
    are in seconds.
    """


for _command in (
    demo.demo,
    running.list_everything,
    exploring.explore,
    running.run,
    running.predict,
    running.simulate,
    analysing.summary,
    analysing.fit,
    groups.hierarchical,
    analysing.compare,
    analysing.recover,
    groups.power,
    analysing.double_pass,
):
    main.add_command(_command)
