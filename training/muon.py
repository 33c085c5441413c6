"""Muon (Jordan et al. 2024) for the weights and Adam for the biases, in a form fit for a CUDA graph."""

import torch
from torch import Tensor, nn

RATE, BIAS_RATE, DECAY, MOMENTUM = 0.004, 0.001, 0.02, 0.95
LOSS_SCALE = 4096  # keeps gradients within the range of half precision


def orthogonalized(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps, which bring every singular value near 1. Padding with zeros changes nothing."""
    x = (matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-20)).to(
        torch.bfloat16 if matrices.is_cuda else torch.float32
    )
    for _ in range(5):
        gram = x @ x.transpose(1, 2)
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Muon:
    def __init__(self, module: nn.Module) -> None:
        """Moves the module's parameters into one vector."""
        self.parameters = list(module.parameters())
        self.values = nn.utils.parameters_to_vector(self.parameters).detach()
        nn.utils.vector_to_parameters(self.values, self.parameters)
        self.momentum, self.squares = torch.zeros_like(self.values), torch.zeros_like(self.values)
        self.usual_norm = self.values.new_tensor(10)

        # Where each weight lies in a stack of matrices, all lying on their long side and padded alike.
        numbers = torch.arange(len(self.values)).split([p.numel() for p in self.parameters])
        matrices = [
            part.reshape(len(p), -1) for part, p in zip(numbers, self.parameters, strict=True) if p.dim() > 1
        ]
        matrices = [matrix.T if matrix.shape[0] > matrix.shape[1] else matrix for matrix in matrices]
        stack = torch.full((len(matrices), *(max(m.shape[axis] for m in matrices) for axis in (0, 1))), -1)
        for layer, matrix in zip(stack, matrices, strict=True):
            layer[: matrix.shape[0], : matrix.shape[1]] = matrix
        places = torch.full((len(self.values),), -1)
        places[stack[stack >= 0]] = torch.arange(stack.numel()).reshape(stack.shape)[stack >= 0]
        self.stack, self.places = stack.to(self.values.device), places.to(self.values.device)
        self.in_stack, self.is_weight = self.stack >= 0, self.places >= 0

    def step(self, loss: Tensor, pace: Tensor) -> None:
        """`pace` scales the learning rates."""
        parts = torch.autograd.grad(LOSS_SCALE * loss, self.parameters)
        gradient = torch.cat([part.reshape(-1) for part in parts]).nan_to_num(0, 0, 0) / LOSS_SCALE
        # A batch with a freak in it counts no more than two usual ones.
        norm = gradient.norm() + 1e-20
        allowed = norm.minimum(2 * self.usual_norm)
        self.usual_norm.lerp_(allowed, 0.02)
        gradient *= allowed / norm
        self.momentum.lerp_(gradient, 1 - MOMENTUM)
        self.squares.lerp_(gradient.square(), 0.005)
        ahead = gradient.lerp(self.momentum, MOMENTUM)
        turned = orthogonalized(ahead[self.stack] * self.in_stack).reshape(-1)[self.places]
        adam = self.momentum / (self.squares.sqrt() + 1e-12)
        self.values -= pace * torch.where(
            self.is_weight, RATE * (turned + DECAY * self.values), BIAS_RATE * adam
        )
