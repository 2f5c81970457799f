"""What each experiment program's files mean. To add one, write its file and list it here."""

from .bids import Bids
from .emc2 import Emc2
from .eprime import EPrime
from .gorilla import Gorilla
from .hddm import Hddm
from .inquisit import Inquisit
from .jspsych import JsPsych
from .netsim import Netsim
from .opensesame import OpenSesame
from .program import Program
from .psychopy import PsychoPy

# Netsim comes first, as trials that it saved still carry their program's other columns.
_PROGRAMS = (Netsim, Gorilla, JsPsych, EPrime, PsychoPy, OpenSesame, Inquisit, Bids, Emc2, Hddm)


def program_of(columns: list[str]) -> Program:
    """The program that saves such columns, or one that assumes nothing."""
    return next((program() for program in _PROGRAMS if program.saves(columns)), Program())
