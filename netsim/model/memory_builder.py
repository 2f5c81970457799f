"""The methods of `Network` that give a model a memory, or take it away."""

import dataclasses
from collections.abc import Iterable
from typing import Self

from ..errors import ModelError, unknown
from .builder import Builder
from .expressions.definitions import definer
from .expressions.nodes import Expr, Value, as_expr
from .expressions.symbols import Factor
from .parameters import declaring
from .parts.memories import Carry, Memory, reset_columns
from .parts.modules import Module, refuse_foreign

# A simulated sequence has these columns, and one for each memory.
_COLUMNS = "subject", "trial", "condition", "response", "correct", "rt"


class MemoryBuilder(Builder):
    @property
    def has_memory(self) -> bool:
        """Whether anything outlives a trial: a memory, a carried state or a link that learns."""
        model = self._model
        return bool(model.memories or model.carries) or any(
            block.learn is not None for block in model.links
        )

    def memory(
        self, name: str, start: Value = 0, *, reset: str | Iterable[str] | None = None
    ) -> Expr:
        """Add a number that lasts from trial to trial, and return it for use in any formula.

        Args:
            name: Its name in `after_trial`, and its column in a simulated sequence.
            start: Its value on each subject's first trial: a number, or a formula of parameters.
            reset: A column such as "block", or several. The memory goes back to its start
                wherever one of them changes.
        """
        if not isinstance(name, str):
            raise ModelError(f"A memory's name must be text, not {name!r}.")
        if name in _COLUMNS:
            raise ModelError(f"A memory cannot be named {name}, as tables of trials use that name.")
        if name in self.declared:
            raise ModelError(f"{self.name} already has a parameter or a memory named {name!r}.")
        first = as_expr(start, f"The start of {name}")
        memory = Memory(Factor(name), first, None, reset_columns(reset))
        self._change(memory, memories={**self.memories, name: memory})
        return memory.value

    def after_trial(self, /, **updates: Value) -> None:
        """Give each named memory its value for the next trial. All of them change at once.

        A formula may read this trial's parameters, factors and memories; `ns.correct`, `ns.rt`,
        `ns.answered` and `ns.chose`; activations as the trial ended; and `ns.summed`.
        """
        memories = dict(self.memories)
        for name, update in updates.items():
            if name not in memories:
                raise unknown("memory", name, memories)
            formula = as_expr(update, f"The update of {name}")
            memories[name] = dataclasses.replace(memories[name], update=formula)
        self._change(*memories.values(), memories=memories)

    def carry(
        self, module: Module | str, keep: Value, *, reset: str | Iterable[str] | None = None
    ) -> None:
        """Let a share of a module's state outlive the trial.

        Args:
            module: The module.
            keep: Each element starts the next trial this share of the way from its usual start to
                the state in which it ended.
            reset: As in `memory`.
        """
        name = module.name if isinstance(module, Module) else module
        if not isinstance(name, str):
            raise ModelError(f"carry takes a whole module, not {module!r}.")
        refuse_foreign(self.modules, name)
        share = as_expr(keep, "keep")
        if share.op == "number" and not 0 <= share.data <= 1:
            raise ModelError(f"keep={share} is impossible: it must be a share from 0 to 1.")
        carry = Carry(name, share, reset_columns(reset))
        self._change(carry, carries={**self._model.carries, name: carry})

    def with_reset(self, *columns: str) -> Self:
        """A copy in which all memory starts anew wherever one of these columns changes.

        With no columns, it lasts through all of a subject's trials.
        """
        if not self.has_memory:
            raise ModelError(f"{self.name} has no memory to reset.")
        model, reset = self._model, reset_columns(columns)
        model = model.replace(
            memories={k: dataclasses.replace(m, reset=reset) for k, m in model.memories.items()},
            carries={k: dataclasses.replace(c, reset=reset) for k, c in model.carries.items()},
            links=tuple(
                block if block.learn is None else dataclasses.replace(block, reset=reset)
                for block in model.links
            ),
        )
        return self._holding(model)

    def without_memory(self, /, **held: Value) -> Self:
        """The static form: a copy in which every trial is like the first.

        No state is carried, and no link learns. Each memory stays at its start, or at the value
        that it is given here, such as the one that it had on some trial of a simulation.
        """
        model = self._model
        starts = {name: memory.start for name, memory in model.memories.items()}
        for name in held.keys() - starts.keys():
            raise unknown("memory", name, starts)
        given = {name: as_expr(value, name) for name, value in held.items()}
        model = declaring(model, *given.values())
        model = model.replace(
            memories={},
            carries={},
            links=tuple(dataclasses.replace(b, learn=None, reset=()) for b in model.links),
            declared={k: param for k, param in model.declared.items() if k not in starts},
        )
        return self._holding(model.rewritten(definer(starts | given)))
