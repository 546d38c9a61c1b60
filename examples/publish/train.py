"""Trains small networks to paint a moving pattern, and shows a batch of them as they learn."""

import farglass
import torch

BATCH, SIDE, WIDTH = 9, 128, 64

device = "cuda" if torch.cuda.is_available() else "cpu"
line = torch.linspace(-1, 1, SIDE, device=device)
places = torch.cartesian_prod(line, line).expand(BATCH, -1, -1)
petals = torch.arange(3, 3 + BATCH, device=device).view(-1, 1, 1)
angle, radius = torch.atan2(places[..., :1], places[..., 1:]), places.norm(dim=-1, keepdim=True)
hues = torch.tensor([0.0, 2, 4], device=device)
targets = 0.5 + 0.5 * torch.cos(9 * radius + 2 * torch.sin(petals * angle) + hues)

sizes = [(2, WIDTH), (WIDTH, WIDTH), (WIDTH, 3)]
weights = [torch.empty(BATCH, *size, device=device, requires_grad=True) for size in sizes]
optimizer = torch.optim.Adam(weights)


def restart() -> None:
    for layer in weights:
        torch.nn.init.normal_(layer, std=layer.shape[1] ** -0.5)


def paint() -> torch.Tensor:
    hidden = torch.sin(6 * places @ weights[0] + 1)
    return torch.sigmoid(torch.sin(hidden @ weights[1]) @ weights[2])


view = farglass.Stream("training")
rate = view.param("rate", 0.003, min=0, max=0.05, label="Learning rate")
again = view.param("again", label="Start again")

restart()
while True:
    view.step()
    if again.value:
        restart()
    optimizer.param_groups[0]["lr"] = rate.value
    samples = paint()
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(samples, targets).backward()
    optimizer.step()
    view.show(samples.view(BATCH, SIDE, SIDE, 3))
