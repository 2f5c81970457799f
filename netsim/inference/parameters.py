"""Which parameters a fit estimates, and which it holds."""

from ..errors import ModelError, unknown
from ..model import Network
from .options import Options


def free_parameters(model: Network, options: Options) -> tuple[Network, dict[str, list[str]]]:
    """The model to fit, and each free parameter with the columns that it varies by.

    If only some conditions give a free parameter a value, they hold it there. If all do, as in a
    model that was fitted before, it is estimated anew, by condition if those values differ.
    """
    model, asked = model.set(**options.fixed_values), options.freed
    for name in options.named:
        if name not in model.declared:
            raise unknown("parameter", name, model.params)
        if name in options.fix and name in asked:
            raise ModelError(f"{name} cannot be both fixed and free.")
        if name in asked and model.is_factor(name):
            raise ModelError(f"{name} has no value to start from: it is a factor.")
    model = model.with_own_values(*(name for name in asked if name in model.definitions))
    for name in set(asked) - set(model.structure.inputs):
        raise ModelError(f"{name} cannot be fitted: nothing in {model.name} uses it.")
    free = {
        name: options.vary.get(name, [param.by] if param.by else [])
        for name, param in model.declared.items()
        if name in model.structure.inputs and not model.is_factor(name)
        if name in asked or (param.free and name not in options.fix)
    }
    for name in free:
        given = {condition.values.get(name) for condition in model.structure.conditions}
        if None in given:
            continue
        if name not in options.vary:
            if not model.declared[name].free:
                raise ModelError(
                    f"{name} cannot be fitted as one value: each condition gives it its own. "
                    f"Write vary={{{name!r}: 'condition'}}, or first model.set({name}=...)."
                )
            free[name] = ["condition"] if len(given) > 1 else free[name]
        model = model.with_own_values(name)
    return model, free
