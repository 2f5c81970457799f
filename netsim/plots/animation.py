"""A trial of a network as a film."""

import os
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation, writers

from ..atomic import write_atomically
from ..errors import DataError, ModelError
from ..model import Param
from ..results.checks import ModelLike, checked_model, checked_seed
from ..results.playback import one_condition, pilot, playback, usual_end
from .wiring import draw_units, first_trial

_WRITERS = {".gif": "pillow", ".mp4": "ffmpeg"}
_MOST_FRAMES_A_SECOND, _DOTS_PER_INCH = 10, 100
_LENGTHS = 0.5, 120  # Seconds. Every frame of a GIF is held in memory.


def animate(
    model: ModelLike,
    path: str | os.PathLike[str],
    condition: str | None = None,
    *,
    until: float | None = None,
    seconds: float = 5,
    seed: int | None = 0,
    overwrite: bool = False,
) -> Path:
    """Save a film of one trial, with each unit coloured by its activation, and return its path.

    Args:
        model: Any model with modules, or its name or file. One with memory is on its first trial.
        path: A file that ends in ".gif" or, if the program ffmpeg is installed, in ".mp4".
        condition: The condition of the trial. It may be left out if there is only one.
        until: The time in the trial at which to stop. By default, when most trials have decided.
        seconds: How long the film plays.
        seed: The trial's seed, as in `ns.record`.
        overwrite: Whether to replace a file that is there already.
    """
    model, target = first_trial(checked_model(model)), _checked_path(path, overwrite)
    seconds, seed = Param("seconds", valid=_LENGTHS).checked(seconds), checked_seed(seed)
    if not model.modules:
        raise ModelError(f"{model.name} has no units to show. ns.plots.paths draws its evidence.")
    chosen = one_condition(model, condition)
    if until is None:
        until = usual_end(model, chosen, pilot(model, chosen, seed))
    frames = playback(model, chosen, seed, until, round(seconds * _MOST_FRAMES_A_SECOND))
    with plt.ioff():
        ax, show = draw_units(model, chosen.name, frames, None)
    figure, count = plt.figure(ax.figure), len(frames.times)
    try:
        show(0)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")  # Laying out each frame is slow, and makes it shake.
        film = FuncAnimation(figure, show, count, interval=1000 * seconds / count)
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, "film" + target.suffix.lower())
            film.save(draft, _WRITERS[draft.suffix], dpi=_DOTS_PER_INCH)
            write_atomically(target, draft.read_bytes())
    except OSError as error:
        raise DataError(f"{target} cannot be written: {error.strerror}.") from error
    finally:
        plt.close(figure)
    return target


def _checked_path(path: str | os.PathLike[str], overwrite: bool) -> Path:
    target = Path(path).expanduser()
    if (ending := target.suffix.lower()) not in _WRITERS:
        raise ModelError(
            f"The film's file must end in {' or '.join(_WRITERS)}, and {str(path)!r} does not. "
            "Write animate(model, 'trial.gif', condition)."
        )
    if not writers.is_available(_WRITERS[ending]):
        raise ModelError(f"{target} needs the program ffmpeg. Install it, or save a .gif.")
    if os.path.lexists(target) and not overwrite:
        raise DataError(f"{target} exists already. Pass overwrite=True to replace it.")
    if not target.parent.is_dir():
        raise DataError(f"{target} cannot be written: there is no folder {target.parent}.")
    return target
