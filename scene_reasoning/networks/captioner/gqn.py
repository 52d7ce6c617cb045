"""The generative query network: a tower that sums views into a scene, and the generator that pre-trains it."""

import torch
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional

from scene_reasoning.networks.captioner.architecture import Architecture
from scene_reasoning.networks.captioner.encoders import to_vector

VIEWPOINT = 7
_LATENT = 3
_PIXEL_SIGMA = 0.3
_GRID = 4


class Tower(nn.Module):
    """GQN's tower encoder: images and their viewpoints become one scene representation."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self.stem = nn.Conv2d(3, channels, 2, 2)
        self.shrink = nn.Sequential(nn.Conv2d(channels, half, 3, padding=1), nn.ReLU(), nn.Conv2d(half, channels, 2, 2))
        self.shrink_skip = nn.Conv2d(channels, channels, 2, 2)
        self.mix = nn.Sequential(nn.Conv2d(channels + VIEWPOINT, half, 3, padding=1), nn.ReLU(), nn.Conv2d(half, channels, 3, padding=1))
        self.mix_skip = nn.Conv2d(channels + VIEWPOINT, channels, 1)
        self.out = nn.Conv2d(channels, channels, 1)

    def forward(self, images: Tensor, viewpoints: Tensor) -> Tensor:
        """A feature map with a quarter of the images' side. Views are averaged, so its scale does not depend on their number."""
        maps = self.stem(images.flatten(0, 1)).relu()
        maps = _with_viewpoint((self.shrink(maps) + self.shrink_skip(maps)).relu(), viewpoints.flatten(0, 1))
        scene: Tensor = self.out((self.mix(maps) + self.mix_skip(maps)).relu()).unflatten(0, images.shape[:2]).mean(dim=1)
        return scene


class TowerEncoder(nn.Module):
    """The tower, pooled to one vector, as the captioner's colour encoder."""

    def __init__(self, plan: Architecture) -> None:
        super().__init__()
        self.tower, self.out = Tower(plan.gqn_channels), to_vector(plan.gqn_channels * _GRID**2, plan.features)

    def forward(self, images: Tensor, viewpoints: Tensor) -> Tensor:
        vector: Tensor = self.out(functional.adaptive_avg_pool2d(self.tower(images, viewpoints), _GRID).flatten(1))
        return vector


class QueryNetwork(nn.Module):
    """The GQN generator. It renders one view from the others in several recurrent steps, and is trained on the evidence lower bound."""

    def __init__(self, tower: Tower, plan: Architecture) -> None:
        super().__init__()
        size, self.tower, self._steps = plan.gqn_channels, tower, plan.gqn_steps
        self.generator = _ConvolutionalLstm(size + VIEWPOINT + _LATENT, size)
        self.inference = _ConvolutionalLstm(3 * size + VIEWPOINT, size)
        self.prior, self.posterior = (nn.Conv2d(size, 2 * _LATENT, 3, padding=1) for _ in range(2))
        self.read, self.draw = nn.Conv2d(3, size, 4, 4), nn.ConvTranspose2d(size, 3, 4, 4)

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        images, viewpoints = pictures(batch["colors"]).flatten(0, 1), batch["viewpoints"].flatten(0, 1)
        if self.training:
            order = torch.randperm(images.shape[1])
            images, viewpoints = images[:, order], viewpoints[:, order]
        scene, target = self.tower(images[:, :-1], viewpoints[:, :-1]), images[:, -1]
        query, seen = _with_viewpoint(scene, viewpoints[:, -1]), self.read(target)
        drawing = inferring = (torch.zeros_like(scene), torch.zeros_like(scene))
        canvas, divergence = torch.zeros_like(target), torch.zeros((), device=target.device)
        for _ in range(self._steps):
            inferring = self.inference(torch.cat([query, seen, drawing[0]], dim=1), inferring)
            prior, posterior = _normal(self.prior(drawing[0])), _normal(self.posterior(inferring[0]))
            drawing = self.generator(torch.cat([query, posterior.rsample()], dim=1), drawing)
            canvas, divergence = canvas + self.draw(drawing[0]), divergence + kl_divergence(posterior, prior).sum()
        error = functional.mse_loss(canvas, target)
        return {"loss": error / (2 * _PIXEL_SIGMA**2) + divergence / target.numel(), "error": error}


def pictures(colors: Tensor) -> Tensor:
    """RGB bytes as the networks take them, near the mean and deviation that pretrained ResNets expect."""
    return (colors.movedim(-1, -3).float() - 115) / 58


class _ConvolutionalLstm(nn.Module):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.gates = nn.Conv2d(inputs + size, 4 * size, 3, padding=1)

    def forward(self, inputs: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        keep, write, show, value = self.gates(torch.cat([inputs, state[0]], dim=1)).chunk(4, dim=1)
        cell = keep.sigmoid() * state[1] + write.sigmoid() * value.tanh()
        return show.sigmoid() * cell.tanh(), cell


def _normal(maps: Tensor) -> Normal:
    mean, spread = maps.float().chunk(2, dim=1)
    return Normal(mean, functional.softplus(spread) + 1e-3, validate_args=False)


def _with_viewpoint(maps: Tensor, viewpoints: Tensor) -> Tensor:
    return torch.cat([maps, viewpoints[..., None, None].to(maps.dtype).expand(-1, -1, *maps.shape[2:])], dim=1)
