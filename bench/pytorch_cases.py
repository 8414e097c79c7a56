"""Functions and small models on PyTorch's own API, as their users write them."""

import torch
import torch.nn.functional as F
from torch import nn, randn


def residual_rms_norm(x, residual, gain):
    total = (x + residual).float()
    scale = (total.square().mean(dim=-1, keepdim=True) + 1e-5).rsqrt()
    return (total * scale).type_as(x) * gain


def interleaved_rotary(x, cos, sin):
    even, odd = x[..., 0::2], x[..., 1::2]
    return torch.stack((even * cos - odd * sin, even * sin + odd * cos), dim=-1).flatten(-2)


def swiglu(x):
    gate, value = x.chunk(2, dim=-1)
    return F.silu(gate) * value


def token_log_probabilities(logits, tokens):
    return F.log_softmax(logits / 0.7, dim=-1).gather(-1, tokens.unsqueeze(-1)).squeeze(-1)


def focal_loss(logits, targets):
    loss = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    chance = logits.sigmoid()
    missed = chance + targets - 2 * chance * targets
    return (loss * missed**2).mean()


def masked_attention_weights(scores):
    length = scores.size(-1)
    future = torch.ones(length, length, dtype=torch.bool, device=scores.device).triu(1)
    return (30 * torch.tanh(scores / 30)).masked_fill(future, -torch.inf).softmax(-1)


class DecoderLayer(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.attend, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 6 * width), nn.Linear(3 * width, width)

    def forward(self, x):
        heads = self.attend(self.norms[0](x)).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(*heads, is_causal=True)
        x = x + self.merge(attended.transpose(1, 2).flatten(2))
        return x + self.narrow(swiglu(self.widen(self.norms[1](x))))


class ResidualBlock(nn.Module):
    """With squeeze and excitation."""

    def __init__(self, width):
        super().__init__()
        self.body = nn.Sequential(
            *(nn.GroupNorm(8, width), nn.SiLU(), nn.Conv2d(width, width, 3, padding=1)),
            *(nn.BatchNorm2d(width), nn.ReLU(), nn.Conv2d(width, width, 1)),
        )
        self.excite = nn.Linear(width, width)

    def forward(self, x):
        y = self.body(x)
        return x + y * self.excite(y.mean((2, 3))).sigmoid()[..., None, None]


# Each case's function, or what makes its model, and what makes its arguments.
FUNCTIONS = {
    "residual_rms_norm": (
        residual_rms_norm,
        lambda: [randn(shape).bfloat16() for shape in ((1024, 2048), (1024, 2048), (2048,))],
    ),
    "interleaved_rotary": (
        interleaved_rotary,
        lambda: [randn(4, 16, 256, 128), randn(256, 64), randn(256, 64)],
    ),
    "swiglu": (swiglu, lambda: [randn(1024, 4096)]),
    "token_log_probabilities": (
        token_log_probabilities,
        lambda: [randn(4, 64, 16_000), torch.randint(16_000, (4, 64))],
    ),
    "focal_loss": (focal_loss, lambda: [randn(20_000, 80), (randn(20_000, 80) > 2).float()]),
    "masked_attention_weights": (masked_attention_weights, lambda: [randn(4, 8, 256, 256) * 9]),
}
MODELS = {
    "decoder": (
        lambda: nn.Sequential(DecoderLayer(256), DecoderLayer(256)),
        lambda: [randn(8, 128, 256)],
    ),
    "residual_network": (
        lambda: nn.Sequential(ResidualBlock(32), ResidualBlock(32)),
        lambda: [randn(8, 32, 48, 48)],
    ),
}
