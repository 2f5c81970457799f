"""Opening the explorer, in a notebook or in a browser."""

import contextlib
import html
import secrets
import sys
import time
import webbrowser
from importlib.util import find_spec
from typing import Self, Unpack

from ..data import Source
from ..errors import ModelError, NetsimError
from ..inference.options import FitOptions
from ..inference.result import Fit
from ..model import Network
from ..results.checks import ModelLike, checked_count, checked_model
from .actions import Look
from .state import opened
from .view import Exploration

_LAST_PORT = 65535
_FRAME_HEIGHT = 860  # Pixels, in a notebook
_WAKING_SECONDS = 0.2  # On Windows, Ctrl-C cannot break an endless wait.


class Explorer:
    """An explorer that is running. A notebook shows it, and `with` closes it.

    Attributes:
        url: Its address, which only this computer can open.
    """

    def __init__(self, exploration: Exploration, port: int, is_framed: bool) -> None:
        from .server import LOOPBACK, Server, application

        # A key keeps trials from the computer's other users, and lets a notebook frame the page.
        key = secrets.token_urlsafe(16) if is_framed or exploration.state.subjects else ""
        self._exploration, self._server = exploration, Server(application(exploration, key), port)
        self.url = f"http://{LOOPBACK}:{self._server.port}/{key}{'/' * bool(key)}"

    @property
    def model(self) -> Network:
        """The model as the sliders now stand."""
        return self._exploration.state.model.copy()

    @property
    def fit(self) -> Fit | None:
        """The last fit that the page made, if any."""
        fitted = self._exploration.state.fitted
        return None if fitted is None else fitted.fit

    def open(self) -> None:
        """Open it in a tab of the browser."""
        webbrowser.open(self.url)

    def wait(self) -> None:
        """Go on serving until Ctrl-C is pressed, and then close."""
        with self, contextlib.suppress(KeyboardInterrupt):
            while self._server.thread.is_alive():
                time.sleep(_WAKING_SECONDS)

    def close(self) -> None:
        """Stop serving. `model` and `fit` can still be read."""
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<explorer of {self.model.name} at {self.url}>"

    def _repr_html_(self) -> str:
        url = html.escape(self.url)
        return (
            f'<iframe src="{url}" title="netsim explorer" width="100%" height="{_FRAME_HEIGHT}" '
            f'style="border: 0"></iframe><a href="{url}" target="_blank">Open in its own tab</a>'
        )


def explore(
    model: ModelLike,
    trials: Source | None = None,
    *,
    port: int | None = None,
    browser: bool | None = None,
    **options: Unpack[FitOptions],
) -> Explorer:
    """Open a page on which to move a model's parameters, and watch it run. It returns at once.

    In a script, call `.wait()` on the result, as the page works only while Python runs.

    Args:
        model: Any model, or its name or file.
        trials: Trials to overlay and to fit, or anything that `ns.read_trials` reads.
        port: The port to serve on. By default, any that is free.
        browser: Whether to open a browser's tab. By default it does, except in a notebook.
        **options: Those of `ns.fit`, for the button that fits.
    """
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise NetsimError(
            'The explorer needs an extra. Install it with: pip install "cognetsim[explore]"'
        )
    if port is not None and checked_count("port", port, least=0) > _LAST_PORT:
        raise ModelError(f"port must be at most {_LAST_PORT}, not {port}.")
    exploration = Exploration(opened(checked_model(model).copy(), trials, options))
    exploration.act(Look())  # A model that cannot run is an error here, and not an empty page.
    in_notebook = "ipykernel" in sys.modules
    explorer = Explorer(exploration, int(port or 0), in_notebook)
    if not in_notebook if browser is None else browser:
        explorer.open()
    return explorer
