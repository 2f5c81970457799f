"""Random declarations, each as a netsim model and as plain functions for the reference.

Formulas are functions of (t, u). They take arrays and netsim's expressions alike, and `u` is a
draw with an SD near 1, or 0.
"""

import numpy as np
from scipy import special

import netsim as ns

from . import reference

UNTIL = 2.5  # Seconds over which CDFs are compared.
WIDEST = 1.5  # They are compared only until the bounds are this far apart, or nearly closed.


class Declaration:
    def __init__(self, seed):
        self.rng, self.events, self.parts = np.random.default_rng(seed), [], []
        self.until, self.step = UNTIL, self.choose(0.001, 0.005, 0.025, 0.05)
        self.net = ns.Network(step=self.step)
        self.is_constant = self.chance(0.12)
        self.draw = (
            self.choose("normal", "uniform", "beta")
            if self.chance(0.6 if self.is_constant else 0.2)
            else None
        )
        self.drawn = self.choose("drift", "separation", "noise", "gain", "onset")
        if self.is_constant and self.drawn in ("gain", "onset"):
            self.drawn = "drift"
        if self.draw:
            self.parts.append(f"{self.draw} {self.drawn}")
        self.network = self._network() if not self.is_constant and self.chance(0.3) else None
        self.drift = self._drift()
        self.separation, self.noise = self._separation(), self._noise()
        self.start = self.choose(0.5, self.between(0.12, 0.88))
        self.start_draw = self.choose("uniform", "beta") if self.chance(0.2) else None
        # The series has no grid, so there a range of starts may come as near a bound as it likes.
        room = min(self.start, 1 - self.start) - (0 if self.is_constant else 0.05)
        self.start_range = 2 * room * min(self.between(0.1, 1.1), 0.999)
        self.selector = self._selector() if not self.is_constant and self.chance(0.15) else None
        self.parts += [f"{self.start_draw} start"] * bool(self.start_draw)

    def chance(self, p):
        return self.rng.random() < p

    def choose(self, *options):
        return options[self.rng.integers(len(options))]

    def between(self, low, high):
        return self.rng.uniform(low, high)

    def scale(self, low, high):
        return np.exp(self.between(np.log(low), np.log(high)))

    def _share(self, part, size):
        """The size of the draw in this part, if it is the one that has it."""
        return size * self.between(0.2, 1) * (self.drawn == part)

    def _network(self):
        """A unit with a stimulus at any time: the expression that reads it, and its own path."""
        step, decay = self.step, self.scale(0.02, 0.5)
        onset, length = self.between(0, 1.2), self.scale(0.01, 0.6)
        strength, gain = self.scale(0.02, 0.8), self.choose(-1, 1) * self.scale(0.2, 2)
        unit = self.net.module("unit", 1, ns.grossberg(decay))
        self.net.condition("shown", ns.stimulus(unit, strength, onset, length))
        times, path = np.arange(int(UNTIL / step) + 2) * step, [0.0]
        for time in times[:-1]:
            given = strength * max(min(time + step, onset + length) - max(time, onset), 0) / step
            path.append(path[-1] * (1 - decay) + given * (1 - path[-1]))
        bends = abs(np.diff(path, 2)) > 1e-5
        self.events += [(time, time + step, 0.002) for time in times[1:-1][bends]]
        self.parts.append(f"network at {step}")
        return gain * unit["0"], lambda t: gain * np.interp(t, times, path)

    def _event(self):
        """Something that happens to a drift."""
        when, width, sign = self.scale(0.02, 1.2), self.scale(0.0005, 0.1), self.choose(-1, 1)
        size = sign * self.scale(0.05, 1.5)
        spike = sign * min(self.scale(0.0005, 0.04) / width, 8)  # By how far it moves the evidence.
        rate, power = self.scale(5, 300), max((when / width) ** 2, 1)
        shapes = {
            "jump": lambda t: size * (t > when),
            "box": lambda t: spike * ((t > when) & (t < when + width)),
            "ramp": lambda t: size * ns.clip((t - when) / width, 0, 1),
            "sigmoid": lambda t: size * ns.sigmoid(ns.maximum((t - when) / width, -500)),
            "bell": lambda t: spike * ns.exp(-(((t - when) / width) ** 2)),
            "log bell": lambda t: spike * ns.exp(-((ns.log(t / when + 1e-9) * when / width) ** 2)),
            "gamma": lambda t: spike * (t / when * ns.exp(1 - t / when)) ** power,
            "tent": lambda t: spike * ns.maximum(1 - abs(t * t - when**2) / (2 * when * width), 0),
            "decay": lambda t: spike * ns.exp(-t / width),
            "root": lambda t: size * ns.sqrt(t),
            "wave": lambda t: size * ns.sin(rate * t + when),
        }
        name = self.choose(*shapes)
        self.parts.append(name)
        if name == "wave":
            self.events.append((0, UNTIL, 0.15 / rate))
        elif name == "tent":
            corners = np.sqrt(np.maximum(when**2 + 2 * when * width * np.arange(-1, 2), 0))
            self.events += [(*corners[:2], width / 10), (*corners[1:], width / 10)]
        elif name != "root":
            when_seen = 0 if name == "decay" else when
            self.events.append((when_seen - 10 * width, when_seen + 10 * width, width / 6))
            self.events.append((when_seen, when_seen + width, width / 10))
        return shapes[name]

    def _drift(self):
        base, spread = self.choose(1, 1, -1) * self.scale(0.01, 0.7), self._share("drift", 0.2)
        if self.is_constant:
            return lambda t, u: base + spread * u
        events = [self._event() for _ in range(self.choose(1, 1, 2, 0))]
        gain, shift = self._share("gain", 0.4), self._share("onset", 0.02) * bool(self.draw)
        rise, when = self.between(-0.6, 0.6) * bool(shift), self.between(0.1, 0.6)

        def drift(t, u):
            late = rise * ns.sigmoid((t - when - shift * u) / 0.01)
            return (
                base
                + spread * u
                + late
                + (1 + gain * u) * sum(event(t) for event in events)
                + 1e-9 * t
            )

        return drift

    def _separation(self):
        first, spread = self.scale(0.05, 0.3), self._share("separation", 0.12)
        rate, brief, when = self.scale(0.2, 4), self.scale(0.003, 0.1), self.between(0.05, 0.8)
        shapes = {
            "collapse": lambda t: ns.exp(-rate * t),
            "closing line": lambda t: 1 - rate * t,
            "line to a floor": lambda t: ns.maximum(1 - rate * t, 0.3),
            "hyperbola": lambda t: 1 / (1 + 2 * rate * t),
            "fast closing": lambda t: 0.5 + ns.exp(-t / brief),
            "late closing": lambda t: 1 - 0.7 * ns.sigmoid(ns.maximum((t - when) / brief, -500)),
            "widening": lambda t: ns.exp(rate * t),
            "widening line": lambda t: 1 + 5 * rate * t,
            "opening": lambda t: 2 - 1.4 * ns.exp(-t / brief),
            "breathing": lambda t: 1 + 0.3 * ns.sin(10 * rate * t),
        }
        if self.is_constant or self.chance(0.55):
            return lambda t, u: first * (1 + spread * u)
        name = self.choose(*shapes)
        self.parts.append(name)
        centre = {"late closing": when, "line to a floor": 0.7 / rate}.get(name, 0)
        self.events += [
            (centre - 8 * brief, centre, brief / 10),
            (centre, centre + 8 * brief, brief / 10),
        ]
        self.events.append((0, UNTIL, 0.01 / rate))
        times = np.linspace(0, UNTIL, 2501)
        widths = first * shapes[name](times)
        self.until = times[np.cumprod((widths < WIDEST) & (widths > 0.008)).sum() - 1]
        return lambda t, u: first * (1 + spread * u) * shapes[name](t)

    def _noise(self):
        first, spread = self.choose(0.1, self.scale(0.06, 0.2)), self._share("noise", 0.1)
        rate, brief, when = self.scale(0.3, 5), self.scale(0.002, 0.05), self.between(0.05, 0.8)
        shapes = {
            "growing noise": lambda t: 0.5 + rate * t,
            "fading noise": lambda t: 0.6 + ns.exp(-3 * rate * t),
            "noise jump": lambda t: 1 + 0.8 * (t > when),
            "noise burst": lambda t: (
                1 + 2 * ns.exp(-((ns.log(t / when + 1e-9) * when / brief) ** 2))
            ),
        }
        if self.is_constant or self.chance(0.8):
            return lambda t, u: first * (1 + spread * u)
        name = self.choose(*shapes)
        self.parts.append(name)
        self.events += [(when - 6 * brief, when, brief / 8), (when, when + 6 * brief, brief / 8)]
        return lambda t, u: first * (1 + spread * u) * shapes[name](t)

    def _selector(self):
        """Its drift and separation, and what each of its bounds adds to the main drift."""
        base, late = self.between(-0.3, 1.5), self._event() if self.chance(0.3) else lambda t: 0
        self.parts.append("selector")
        return lambda t: base + late(t), self.scale(0.06, 0.3), *self.rng.uniform(-0.8, 0.8, 2)

    def model(self):
        draws = {"normal": ns.normal(1), "uniform": ns.uniform(4), "beta": 5 * ns.beta(0.2)}
        u, net = draws.get(self.draw, 0), self.net.copy()
        drift = self.drift(ns.t, u) + (self.network[0] if self.network else 0)
        if self.selector:
            selecting, separation, upper, lower = self.selector
            drift += net.accumulator("selector", selecting(ns.t), separation).switch(
                0, upper, lower
            )
        shift = {"uniform": ns.uniform(1), "beta": ns.beta(0.2)}.get(self.start_draw, 0)
        start = self.start + self.start_range * shift
        separation, noise = self.separation(ns.t, u), self.noise(ns.t, u)
        net.respond(ns.bounds(net.accumulator("x", drift, separation, start=start, noise=noise)))
        return net

    def expected(self, fineness):
        """Times, and the reference's CDFs. A `fineness` of 2 errs about 16 times less than 1."""
        values, weights = _rule(self.draw, (48 if self.is_constant else 12) * fineness)
        u = values * {"uniform": 4, "beta": 5}.get(self.draw, 1)
        shifts, start_weights = _rule(self.start_draw, 40 * fineness)
        starts = self.start + self.start_range * shifts
        if self.is_constant:
            times, u = np.geomspace(1e-5, UNTIL, 50), u[:, None]
            parts = [part(0, u) for part in (self.drift, self.separation, self.noise)]
            images = [
                int(3 * (parts[2] / parts[1] + 0 * u).max() * time**0.5) + 2 for time in times
            ]
            cdfs = [
                reference.mirror_images(time, *parts, starts, n)
                for time, n in zip(times, images, strict=True)
            ]
            return times, (np.array(cdfs) @ start_weights @ weights).T

        def drift(added):
            return lambda t: self.drift(t, u) + added + (self.network[1](t) if self.network else 0)

        drifts, selector = [drift(0)], None
        if self.selector:
            selecting, separation, *added = self.selector
            drifts += map(drift, added)
            selector = reference.Process([selecting], lambda t: separation, lambda t: 0.1)
        process = reference.Process(
            drifts, lambda t: self.separation(t, u), lambda t: self.noise(t, u),
            starts, start_weights, weights, selector,
        )  # fmt: skip
        times = reference.time_grid(self.until, self.events, fineness)
        return times, reference.finite_differences(process, times, 100 * fineness)


def _rule(kind, count):
    """A standard normal, or a uniform or a beta (SD 0.2) from -1/2 to 1/2."""
    if kind is None:
        return np.zeros(1), np.ones(1)
    if kind == "normal":
        values = np.linspace(-5.6, 5.6, 2 * count)
        weights = np.exp(-(values**2) / 2)
    else:
        exponent = (1 / (4 * 0.2**2) - 1) / 2 - 1 if kind == "beta" else 0
        values, weights = special.roots_jacobi(count, exponent, exponent)
        values = values / 2
    return values, weights / weights.sum()
