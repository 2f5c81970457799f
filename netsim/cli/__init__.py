"""The netsim command: a thin skin over the library, which each command imports when it runs."""

import atexit
import gc
from typing import Any

import click

from ..errors import NetsimError
from . import analysing, demo, exploring, groups, running

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's own threshold is 700 to 2,000.


class _Netsim(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a program of its own.

        numba and pandas make so many lasting objects that searching them for garbage, as they load
        and again at exit, took a third of a short command's time.
        """
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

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
