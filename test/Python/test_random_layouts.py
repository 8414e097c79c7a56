"""Random shapes and views, at the sizes that lead to patterns, threads and streaming stores.

The elements are small whole numbers, so NumPy's results are exact in any order.
"""

import math

import numpy as np
import pytest

import cwise

DTYPES = [np.uint8, np.int16, np.int32, np.float32, np.float64]


def draw_shape(random, count):
    lengths = [random.integers(2, most) for most in (8, 20, 70, 300, 2200, 9000)]
    inner = [random.choice([*lengths, 16 * random.integers(1, 17)])]
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        inner.insert(0, random.integers(2, 20 if len(inner) == 1 else 6))
    return tuple(map(int, (count // math.prod(inner) + random.integers(2, 5), *inner)))


def draw_array(random, shape, dtype):
    def make(*extents):
        return random.integers(0, 2, extents, np.uint8).astype(dtype)

    *outer, length = shape
    match random.integers(16):
        case 0:
            return make(*outer, length + 3)[..., 1 : 1 + length]
        case 1:
            return make(*outer, 2 * length)[..., ::2]
        case 2:
            return make(*shape[::-1]).T
        case 3:
            return np.flip(make(*shape), random.integers(len(shape)))
    offset = random.integers(5)
    return make(math.prod(shape) + offset)[offset:].reshape(shape)


def draw_function(random, rank):
    reduction = random.choice([np.sum, np.min, np.max])
    axes = tuple(axis for axis in range(rank) if random.random() < 0.5) or (rank - 1,)

    def update(x, a, b):
        x *= a
        x += b
        return (x,)

    return random.choice(
        [
            update,
            lambda x, a, b: (x * a + b, x < a),
            lambda x, a, b: ((x + 9) // (a + 1) // (b + 1) % (a + 2) // (b + 1),),
            lambda x, a, b: (reduction(x * a, axes),),
            lambda x, a, b: (reduction(x * a, axes), x + b),
            lambda x, a, b: (np.sum(x * a, axes), x + b),
        ]
    )


@pytest.mark.parametrize("size", [20_000, 1_000_000, 30_000_000])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.sweep(one_in=2)
def test_random_layouts(size, seed):
    random = np.random.default_rng([size, seed])
    for _ in range(15):
        dtype = np.dtype(random.choice(DTYPES))
        shape = draw_shape(random, size // dtype.itemsize)
        stretched = [tuple(n if random.random() < 0.5 else 1 for n in shape) for _ in range(2)]
        x, a, b = (draw_array(random, s, dtype) for s in (shape, *stretched))
        function = draw_function(random, len(shape))
        expected = function(x.copy(), a, b)
        layouts = str([(array.shape, array.strides) for array in (x, a, b)])
        for got, wanted in zip(cwise.jit(function)(x, a, b), expected, strict=True):
            assert np.array_equal(got, wanted), f"{dtype} in {layouts}"
