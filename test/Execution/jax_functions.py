"""JAX functions as their users write them, with the shapes and dtypes of their arguments."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, nn
from jax.scipy import special


def floats(*shape, low=-3.0, high=3.0, dtype=np.float32):
    return lambda random: random.uniform(low, high, shape).astype(dtype)


def ints(*shape, low=0, high=6, dtype=np.int32):
    return lambda random: random.integers(low, high, shape).astype(dtype)


def complex_numbers(*shape):
    return lambda random: floats(*shape)(random) + 1j * floats(*shape)(random)


Z = complex_numbers(6, 8)
X, ROW, POSITIVE = floats(6, 8), floats(8), floats(6, 8, low=0.1)
ANY_INT = ints(6, 8, low=-100, high=100)
# JAX clamps, drops or fills at the indices that are out of bounds.
WILD = ints(5, low=-9, high=12)


def rms_norm(x, gain):
    return x * lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + 1e-6) * gain


def layer_norm(x, gain, bias):
    return (x - x.mean(-1, keepdims=True)) / jnp.sqrt(x.var(-1, keepdims=True) + 1e-5) * gain + bias


def rotary(x):
    half = x.shape[-1] // 2
    angles = jnp.arange(x.shape[0])[:, None] * 10000.0 ** (-jnp.arange(half) / half)
    first, second = jnp.split(x, 2, -1)
    cos, sin = jnp.cos(angles), jnp.sin(angles)
    return jnp.concatenate([first * cos - second * sin, second * cos + first * sin], -1)


def cross_entropy(logits, labels):
    return -jnp.take_along_axis(nn.log_softmax(logits), labels[:, None], 1).mean()


def heat_step(u):
    around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
    return u.at[1:-1, 1:-1].set(0.25 * around)


def adam(weights, mean, variance, gradient, step):
    mean = 0.9 * mean + 0.1 * gradient
    variance = 0.999 * variance + 0.001 * gradient**2
    update = mean / (1 - 0.9**step) / (jnp.sqrt(variance / (1 - 0.999**step)) + 1e-8)
    return weights - 1e-3 * update, mean, variance


def attention(q, k, v):
    scores = jnp.einsum("hqd,hkd->hqk", q, k) / jnp.sqrt(q.shape[-1])
    causal = jnp.tril(jnp.ones(scores.shape[1:], bool))
    return nn.softmax(jnp.where(causal, scores, -jnp.inf)) @ v


def newton_root(x):
    def is_far(root):
        return jnp.abs(root * root - x).max() > 1e-4

    return lax.while_loop(is_far, lambda root: (root + x / root) / 2, jnp.ones_like(x))


def smooth(x):
    return lax.scan(lambda level, row: (0.7 * level + 0.3 * row,) * 2, x[0], x)


def perceptron_loss(weights, x, y):
    return ((jnp.tanh(x @ weights) - y) ** 2).mean()


def draw_uniform(seed):
    return jax.random.uniform(jax.random.wrap_key_data(seed), (4, 5))


ACTIVATIONS = (
    *("relu", "relu6", "sigmoid", "softplus", "silu", "gelu", "elu", "selu", "celu", "mish", "glu"),
    *("leaky_relu", "hard_tanh", "hard_swish", "log_sigmoid", "soft_sign", "squareplus"),
    *("softmax", "log_softmax", "standardize", "logsumexp"),
)
FUNCTIONS = {
    **{name: (getattr(nn, name), X) for name in ACTIVATIONS},
    "exact gelu": (lambda x: nn.gelu(x, approximate=False), X),
    "one_hot": (lambda i: nn.one_hot(i, 7), WILD),
    "rms norm": (rms_norm, X, ROW),
    "layer norm": (layer_norm, X, ROW, ROW),
    "rotary embedding": (rotary, X),
    "cross entropy": (cross_entropy, X, ints(6)),
    "stencil": (heat_step, X),
    "adam": (adam, X, X, POSITIVE, X, ints(low=1)),
    "attention": (attention, *[floats(2, 5, 4)] * 3),
    "fori_loop": (lambda u: lax.fori_loop(0, 5, lambda i, u: heat_step(u) + i, u), X),
    "while_loop": (newton_root, POSITIVE),
    "scan": (smooth, X),
    "cond": (lambda x, y: lax.cond(x.sum() > y.sum(), jnp.sin, jnp.square, x), X, X),
    "switch": (lambda i, x: lax.switch(i, [jnp.abs, jnp.exp, jnp.negative], x), ints(), X),
    "grad of a perceptron": (jax.grad(perceptron_loss), floats(8, 3), X, floats(6, 3)),
    "grad of cross entropy": (jax.grad(cross_entropy), X, ints(6)),
    "grad of a stencil": (jax.grad(lambda u: (heat_step(u)[::2, 1::3] ** 2).sum()), X),
    "grad of a norm": (jax.grad(lambda *a: jnp.sin(layer_norm(*a)).sum(), (0, 1)), X, ROW, ROW),
    "hyperbolic": (lambda x: (jnp.sinh(x), jnp.cosh(x), jnp.arcsinh(x), jnp.arctanh(x / 4)), X),
    "angles": (lambda x, y: (jnp.arctan2(x, y), jnp.tan(x / 3), jnp.arcsin(x / 3)), X, X),
    "special": (lambda x: (special.gammaln(x), special.digamma(x), special.erfc(x)), POSITIVE),
    "erfinv": (lambda x: special.erfinv(jnp.clip(x / 2.9, -1, 1) ** 3), X),
    "roundings": (lambda x: (jnp.round(x), lax.round(x), jnp.sign(x), x // 0.7, x % 0.7), X),
    "tests": (lambda x: (jnp.isfinite(jnp.log(x)), jnp.signbit(x), (x > 0) ^ (x < 1)), X),
    "integer division": (
        lambda a, b: (a // b, a % b, lax.div(a, b), lax.rem(a, b)),
        ANY_INT,
        ints(6, 8),
    ),
    "bits": (
        lambda a, b: (a << b, a >> b, lax.shift_right_logical(a, b), ~a & b),
        ANY_INT,
        ints(6, 8),
    ),
    "bit counts": (lambda a: (lax.population_count(a), lax.clz(a)), ANY_INT),
    "casts": (lambda x: (x.astype(jnp.int8), x.astype(bool), x.view(jnp.uint32)), X),
    "half precision": (lambda x: (x * x + 1).sum(0), floats(6, 8, dtype=jnp.bfloat16)),
    "random numbers": (draw_uniform, ints(2, high=2**31, dtype=np.uint32)),
    "reductions": (lambda x: (x.prod(0), x.min(1), (x > 2).any(0), (x > -2).all(), x.std()), X),
    "own reduction": (lambda x: lax.reduce(x, 1.0, lambda a, b: b + a, [0]), X),
    "positions": (lambda x: (jnp.round(x).argmax(1), x.argmin(0), x.argmax()), X),
    "running sums": (lambda x: (x.cumsum(1), jnp.cumprod(x, 0), lax.cummax(x, 1, True)), X),
    "pooling": (lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 3), (2, 2), "SAME"), X),
    "reshapes": (lambda x: x.reshape(2, 3, 8).transpose(2, 0, 1)[::-1, :, ::2].ravel(), X),
    "pads": (lambda x: (jnp.pad(x, 2, "reflect"), lax.pad(x, 1.0, [(1, -2, 1), (-1, 2, 0)])), X),
    "roll and tile": (lambda x, k: jnp.tile(jnp.roll(x, k, 1), (2, 1)).repeat(2, 1), X, ints()),
    "dynamic slices": (
        lambda x, i: lax.dynamic_update_slice(x, lax.dynamic_slice(x, (i, 7), (2, 3)), (-1, i)),
        X,
        ints(high=9),
    ),
    "lookups": (lambda x, i: (x[i], x[:, i], x[i, i], jnp.take(x, i, 1)), X, WILD),
    "mapped slices": (
        jax.vmap(lambda row, i: lax.dynamic_slice(row, (i,), (3,))),
        X,
        ints(6, high=9),
    ),
    "scatters": (lambda x, i: (x.at[i].add(1.0), x.at[:, i].set(7.0), x.at[i, 2].add(i)), X, WILD),
    "subtractions": (lambda x, i: (x.at[i].subtract(x[:5]), x.at[1:3].subtract(2.0)), X, WILD),
    "segment sum": (lambda x, i: jax.ops.segment_sum(x, i, 4), X, ints(6)),
    "interp": (lambda x: jnp.interp(x, jnp.linspace(-2, 2, 9), jnp.arange(9.0) ** 2), X),
    "clip and where": (
        lambda x, y: jnp.where(x > y, jnp.clip(x, -1, y), lax.clamp(0.0, x, y)),
        X,
        X,
    ),
    "complex arithmetic": (lambda z, w, x: (z * w + z / w - x * z, jnp.conj(z) == w), Z, Z, X),
    "complex parts": (lambda z: (z.real, z.imag, jnp.abs(z), jnp.angle(z), jnp.sign(z)), Z),
    "complex functions": (
        lambda z, x: (jnp.exp(1j * x), jnp.log(z), jnp.sqrt(z), jnp.tanh(z), lax.complex(x, x)),
        Z,
        X,
    ),
    "complex reductions": (lambda z: (z.sum(0), z.prod(1), jnp.cumsum(z, 1), z @ z[0]), Z),
    "complex gradient": (jax.grad(lambda z: jnp.abs(jnp.sin(z) * z).sum()), Z),
    "quantizing": (
        lambda x: [
            (x * 8).astype(to).astype(x.dtype) for to in (jnp.float8_e4m3fn, jnp.float8_e5m2)
        ],
        X,
    ),
}
# Each is exported once, with these shapes, and then run at several sizes.
SYMBOLIC = {
    "softmax": (nn.softmax, "b, n"),
    "layer norm": (layer_norm, "b, n", "n", "n"),
    "rotary embedding": (rotary, "b, 8"),
    "stencil": (heat_step, "b + 2, n + 2"),
    "reshapes": (lambda x: jnp.pad(x.T.ravel()[::-2], 1) * x.shape[0], "b, n"),
    "running sum": (lambda x: x.cumsum(0) + x.argmax(0), "b, n"),
    "product": (lambda x, y: x @ y.T, "b, n", "b, n"),
}
