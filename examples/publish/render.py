"""A ray marcher in PyTorch, driven by the viewer's camera. Its depth hides the ring of points.

It draws a quarter of the width and height while the camera moves, and everything at rest.
"""

import farglass
import torch
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
STEPS, FAR = 48, 50.0


def distance(p: Tensor) -> Tensor:
    """To a ball that is carved into a gyroid. `p` is 3 x H x W."""
    gyroid = ((6 * p).sin() * (6 * p).roll(1, 0).cos()).sum(0).abs() / 9 - 0.03
    return torch.maximum(p.square().sum(0).sqrt() - 1, gyroid)


def render(camera: farglass.Camera, stride: int) -> tuple[Tensor, Tensor]:
    c2w, K = (torch.tensor(matrix, device=DEVICE) for matrix in (camera.c2w, camera.K))
    width, height = max(camera.width // stride, 1), max(camera.height // stride, 1)
    u = (torch.arange(width, device=DEVICE) + 0.5) * camera.width / width
    v = (torch.arange(height, device=DEVICE) + 0.5) * camera.height / height
    pixels = torch.stack([*torch.meshgrid(u, v, indexing="xy"), u.new_ones(height, width)])
    # Each ray is 1 long along the camera's z axis, so how far it is followed is the depth.
    rays = torch.einsum("ij,jhw->ihw", c2w[:3, :3] @ K.inverse(), pixels)
    eye, lengths = c2w[:3, 3, None, None], rays.square().sum(0).sqrt()

    depth = torch.zeros_like(lengths)
    for _ in range(STEPS):
        depth = (depth + distance(eye + depth * rays) / lengths).clamp(max=FAR)
    p = eye + depth * rays
    is_hit = distance(p) < 0.02
    facing = (distance(p - 0.01 * rays / lengths) - distance(p)).div(0.01).clamp(0, 1)
    colour = (0.55 + 0.45 * p) * (0.25 + facing) * p.square().sum(0)
    return torch.where(is_hit, colour.clamp(0, 1), 0.08), depth.masked_fill(~is_hit, torch.inf)


view = farglass.Stream("render")
view.look_at(eye=(2.5, 2, 4), target=(0, 0, 0), up=(0, 1, 0))
angles = torch.linspace(0, 2 * torch.pi, 400)
view.points(1.3 * torch.stack([angles.cos(), 0 * angles, angles.sin()], 1), color=angles)
while True:
    camera = view.camera(timeout=0.1)
    if camera.changed:
        rgb, depth = render(camera, stride=4 if camera.moving else 1)
        view.show(rgb, range=(0, 1), layout="CHW", camera=camera, depth=depth)
