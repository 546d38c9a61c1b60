"""Trains a small U-Net to find shapes in noisy pictures, and shows its predictions as it learns."""

import itertools
import math

import farglass
import torch
from torch import Tensor, nn
from torch.nn import functional

NAMES = {1: "disc", 2: "square", 3: "triangle"}
SIDE, BATCH, SHOWN = 64, 16, 6
SHOW_EVERY = 5

device = "cuda" if torch.cuda.is_available() else "cpu"


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(*shape, 1, 1, device=device).uniform_(low, high)


def generate(count: int, noise: float) -> tuple[Tensor, Tensor]:
    """Pictures with one shape of each class, in any shade and place, and their true masks."""
    line = torch.linspace(-1, 1, SIDE, device=device)
    rows, columns = torch.meshgrid(line, line, indexing="ij")
    waves = uniform(-3, 3, count, 1) * rows + uniform(-3, 3, count, 1) * columns
    images = uniform(0.16, 0.22, count, 3) + 0.07 * torch.sin(waves)
    masks = torch.zeros(count, SIDE, SIDE, dtype=torch.long, device=device)
    turn = uniform(0, 2 * math.pi, count)
    for label in NAMES:
        angle, reach = turn + label * 2.1 + uniform(-0.3, 0.3, count), uniform(0.45, 0.62, count)
        size = uniform(0.2, 0.34, count)
        x, y = (columns - reach * angle.cos()) / size, (rows - reach * angle.sin()) / size
        inside = {
            "disc": x.hypot(y) < 1,
            "square": torch.maximum(x.abs(), y.abs()) < 0.85,
            "triangle": (y < 0.8) & (1.7 * x.abs() - y < 1.1),
        }[NAMES[label]]
        colour = uniform(0.4, 0.75, count, 1) + uniform(0, 0.1, count, 3)
        images = torch.where(inside[:, None], colour, images)
        masks = masks.masked_fill(inside, label)
    return (images + noise * torch.randn_like(images[:, :1])).clamp(0, 1), masks


def block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class UNet(nn.Module):  # type: ignore[misc]  # mypy runs without PyTorch
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [block(3, 8), block(8, 16, 2), block(16, 32, 2), block(32, 32, 2)]
        )
        self.middle = block(32, 32)
        self.up = nn.ModuleList([block(64, 16), block(32, 8), block(16, 8)])
        self.head = nn.Conv2d(8, len(NAMES) + 1, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for layer in self.down:
            x = layer(x)
            skips.append(x)
        x = self.middle(skips.pop())
        for layer in self.up:
            x = layer(torch.cat([functional.interpolate(x, scale_factor=2), skips.pop()], 1))
        return self.head(x)


def boxes_around(classes: Tensor) -> Tensor:
    """Left, top, right and bottom for each picture and class. An absent class gets NaN: no box."""
    index = torch.arange(SIDE, device=device)
    hits = classes.any(-2), classes.any(-1)
    starts = [torch.where(hit, index, SIDE).amin(-1) for hit in hits]
    ends = [torch.where(hit, index + 1, 0).amax(-1) for hit in hits]
    return torch.where(ends[0][..., None] > 0, torch.stack(starts + ends, -1), math.nan)


def validate(model: UNet, images: Tensor, masks: Tensor, step: int) -> None:
    """Nothing here waits for the GPU: tensors go to Farglass as they are."""
    with torch.no_grad():
        predicted = model.eval()(images).argmax(1)
    model.train()
    labels = torch.arange(1, len(NAMES) + 1, device=device).view(-1, 1, 1)
    found, true = predicted[:, None] == labels, masks[:, None] == labels
    overlap = (found & true).sum((0, 2, 3)) / (found | true).sum((0, 2, 3))
    view.plot({"mean IoU": overlap.mean()}, step=step)
    view.show(
        images,
        step=step,
        labels=predicted,
        names=NAMES,
        boxes=boxes_around(found),
        box_names=[list(NAMES.values())] * len(images),
    )


view = farglass.Stream("training")
rate = view.param("rate", 0.01, min=0, max=0.1, label="Learning rate")
noise = view.param("noise", 0.05, min=0, max=0.5, label="Noise in training")

torch.manual_seed(0)
model = UNet().to(device)
optimizer = torch.optim.Adam(model.parameters())
held_out = generate(SHOWN, noise=0.05)

for step in itertools.count():
    view.step()
    images, masks = generate(BATCH, noise.value)
    loss = functional.cross_entropy(model(images), masks)
    optimizer.param_groups[0]["lr"] = rate.value
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    view.plot({"loss": loss, "learning rate": rate.value}, step=step)
    if step % SHOW_EVERY == 0:
        validate(model, *held_out, step)
