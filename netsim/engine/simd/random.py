"""Random numbers in lanes: xoshiro128++ (Blackman & Vigna, 2021), a stream for each trial.

A stream's state is `words[0:4, lane]`. Two more words hold its latest pair of normals.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .compiling import inlined
from .lanes import (
    WORD_LANES,
    Lanes,
    bits_of_single,
    load,
    load_words,
    signed_to_single,
    single_of_bits,
    single_to_double,
    sqrt,
    store,
)

Words = NDArray[np.uint32]

STATE_WORDS = 4
WORDS = STATE_WORDS + 2

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64's increment.
_BITS_OF_ROOT_HALF = (
    0x3F3504F3  # √½ in single precision. Mantissas from there to √2 suit the series.
)


@inlined
def _splitmix(counter: np.uint64) -> np.uint64:
    mixed = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inlined
def seed_stream(words: Words, column: int, key: np.uint64, trial: int) -> None:
    """Start a trial's stream from SplitMix64, as the generator's authors advise."""
    for half in range(2):
        mixed = _splitmix(key + np.uint64(2 * trial + half + 1) * _GOLDEN)
        words[2 * half, column] = np.uint32(mixed)
        words[2 * half + 1, column] = np.uint32(mixed >> np.uint64(32))


@inlined
def _advance(s0: Lanes, s1: Lanes, s2: Lanes, s3: Lanes) -> tuple[Lanes, ...]:
    summed, s2, s3 = s0 + s3, s2 ^ s0, s3 ^ s1
    output = ((summed << 7) | (summed >> 25)) + s0
    return output, s0 ^ s3, s1 ^ s2, s2 ^ (s1 << 9), (s3 << 11) | (s3 >> 21)


@inlined
def _next_two(words: Words, at: int, state: tuple[Lanes, ...]) -> tuple[Lanes, Lanes]:
    """Advance the `state` that was loaded from the lanes at `at`, and store it."""
    width, (s0, s1, s2, s3) = words.shape[1], state
    one, s0, s1, s2, s3 = _advance(s0, s1, s2, s3)
    two, s0, s1, s2, s3 = _advance(s0, s1, s2, s3)
    store(words, at, s0)
    store(words, width + at, s1)
    store(words, 2 * width + at, s2)
    store(words, 3 * width + at, s3)
    return one, two


@inlined
def uniform(words: Words, at: int) -> Lanes:
    """Uniform values strictly between 0 and 1, for the lanes from `at`."""
    width = words.shape[1]
    s0, s1 = load(words, at), load(words, width + at)
    s2, s3 = load(words, 2 * width + at), load(words, 3 * width + at)
    bits = _next_two(words, at, (s0, s1, s2, s3))[0]
    return single_to_double(signed_to_single(bits >> 8)) * 2.0**-24 + 2.0**-25


@inlined
def prepare_normals(words: Words, lo: int, hi: int) -> None:
    """Draw a pair of standard normals by Box and Muller's method, for WORD_LANES at a time.

    They are in single precision, and reach 6.6 standard deviations. Series stand in for log, sin
    and cos, because the C library's versions would run one lane at a time. The work is split into
    short loops, which the processor overlaps far better than one long one.
    """
    width = words.shape[1]
    first, second = STATE_WORDS * width, (STATE_WORDS + 1) * width
    for at in range(lo, hi, WORD_LANES):
        s0, s1 = load_words(words, at), load_words(words, width + at)
        s2, s3 = load_words(words, 2 * width + at), load_words(words, 3 * width + at)
        sizes, angles = _next_two(words, at, (s0, s1, s2, s3))
        store(words, first + at, sizes)
        store(words, second + at, angles)
    for at in range(first + lo, first + hi, WORD_LANES):
        shifted = (
            bits_of_single(signed_to_single((load_words(words, at) >> 1) | 1)) - _BITS_OF_ROOT_HALF
        )
        halvings = 31.0 - signed_to_single(shifted >> 23)
        mantissa = single_of_bits((shifted & 0x7FFFFF) + _BITS_OF_ROOT_HALF)
        z = (1.0 - mantissa) / (1.0 + mantissa)
        zz = z * z
        minus_two_log = z * (4 + zz * (4 / 3 + zz * (4 / 5 + zz * (4 / 7))))
        store(words, at, bits_of_single(minus_two_log + halvings * (2 * math.log(2))))
    for at in range(lo, hi, WORD_LANES):
        # Half of an angle on the right half of the circle. One more bit picks the side.
        bits = load_words(words, second + at)
        half = signed_to_single(bits) * (math.pi / 4 / 2**31)
        hh = half * half
        sine = half * (1 - hh * (1 / 6 - hh * (1 / 120 - hh * (1 / 5040))))
        cosine = 1 - hh * (1 / 2 - hh * (1 / 24 - hh * (1 / 720 - hh * (1 / 40320))))
        radius = sqrt(single_of_bits(load_words(words, first + at)))
        radius = single_of_bits(bits_of_single(radius) ^ (bits << 31))
        twice = 2 * sine * radius
        store(words, first + at, bits_of_single(radius - twice * sine))
        store(words, second + at, bits_of_single(twice * cosine))


@inlined
def normal(words: Words, which: int, at: int) -> Lanes:
    """The first or second of the prepared pair."""
    return single_to_double(
        single_of_bits(load(words, (STATE_WORDS + which) * words.shape[1] + at))
    )
