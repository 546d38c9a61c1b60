"""A plume of smoke with tracer particles, in PyTorch: two moving layers and one that stays."""

import math
import time

import farglass
import torch
from torch.nn.functional import grid_sample

device = "cuda" if torch.cuda.is_available() else "cpu"
SIDE, TRACERS = (128, 20_000) if device == "cuda" else (48, 1_500)
DT, TRACER_STEPS = 0.02, 250

# The box runs from -1 to 1. Fields are indexed [z, y, x], and vectors are (x, y, z).
centres = (torch.arange(SIDE, device=device) + 0.5) * 2 / SIDE - 1
cells = torch.stack(torch.meshgrid(centres, centres, centres, indexing="ij")[::-1], dim=-1)
waves = torch.fft.fftfreq(SIDE, device=device)
k = torch.stack(torch.meshgrid(waves, waves, waves[: SIDE // 2 + 1], indexing="ij")[::-1])
k = k / k.norm(dim=0).clamp(min=1e-9)
inside = (12 * (1 - cells.abs().amax(dim=-1))).clamp(max=1)  # fades the smoke at the walls
nozzle = torch.tensor([0, 0, -0.75], device=device)


def sample(field: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """A field of C x Z x Y x X, at any ... x 3 places."""
    values = grid_sample(field[None], places.reshape(1, 1, 1, -1, 3), align_corners=False)
    return values.reshape(len(field), *places.shape[:-1])


def make_incompressible(velocity: torch.Tensor) -> torch.Tensor:
    spectrum = torch.fft.rfftn(velocity, dim=(1, 2, 3))
    spectrum -= k * (k * spectrum).sum(dim=0)
    spectrum[:, 0, 0, 0] = 0
    flow: torch.Tensor = torch.fft.irfftn(spectrum, dim=(1, 2, 3))
    return flow


view = farglass.Stream("smoke")
buoyancy = view.param("buoyancy", 2.5, min=0, max=6)
sway = view.param("sway", 2.0, min=0, max=6)
floor = [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1)]
view.mesh(floor, [(0, 1, 2), (0, 2, 3)], color=(0.25, 0.27, 0.3), name="floor")
view.set(
    {"camera.up": "z", "camera.pitch": 12, "smoke.colormap": "gray", "smoke.opacity": "0,0 1,1"}
)
view.set({"tracers.colormap": "inferno", "tracers.point_size": 2, "tracers.shading": 0})

source = torch.exp(-((cells - nozzle) ** 2).sum(dim=-1) / 0.03)
velocity = torch.zeros(3, SIDE, SIDE, SIDE, device=device)
density = torch.zeros(SIDE, SIDE, SIDE, device=device)
tracers = nozzle + 0.06 * torch.randn(TRACERS, 3, device=device)
ages = torch.randint(TRACER_STEPS, (TRACERS, 1), device=device)
clock = 0.0
while True:
    view.step()
    clock += DT
    velocity[0] += DT * sway.value * math.sin(2.3 * clock) * source
    velocity[1] += DT * sway.value * math.cos(1.7 * clock) * source
    velocity[2] += DT * buoyancy.value * density
    velocity = make_incompressible(velocity)
    carried = sample(torch.cat([velocity, density[None]]), cells - DT * velocity.movedim(0, -1))
    velocity, density = 0.995 * carried[:3], torch.maximum(0.998 * inside * carried[3], source)

    motion = sample(velocity, tracers).T
    ages = (ages + 1) % TRACER_STEPS
    is_spent = (ages == 0) | (tracers.abs().amax(dim=1, keepdim=True) > 0.95)
    tracers = torch.where(
        is_spent, nozzle + 0.06 * torch.randn_like(tracers), tracers + DT * motion
    )

    view.volume(density, 2 / SIDE, [1 / SIDE - 1] * 3, name="smoke", range=(0, 0.6))
    view.points(tracers, color=motion.norm(dim=1), name="tracers")
    view.plot({"kinetic energy": velocity.square().mean()})
    time.sleep(DT / 2)  # a GPU would run it too fast to follow
