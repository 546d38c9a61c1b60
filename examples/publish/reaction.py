"""Gray-Scott reaction and diffusion, in NumPy. Draw in the picture to seed it."""

import farglass
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]

HEIGHT, WIDTH, STEPS_PER_FRAME = 200, 320, 12

food: Field = np.ones((HEIGHT, WIDTH), np.float32)
life: Field = np.zeros((HEIGHT, WIDTH), np.float32)


def seed(x: float, y: float) -> None:
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    life[(columns - x) ** 2 + (rows - y) ** 2 < 36] = 0.5


def laplacian(field: Field) -> Field:
    total: Field = -4 * field
    for shift, axis in (1, 0), (-1, 0), (1, 1), (-1, 1):
        total += np.roll(field, shift, axis)
    return total


view = farglass.Stream("reaction")
feed = view.param("feed", 0.035, min=0.01, max=0.08)
kill = view.param("kill", 0.06, min=0.04, max=0.07)
view.set({"display.colormap": "magma"})

for x, y in np.random.default_rng(1).random((12, 2)) * (WIDTH, HEIGHT):
    seed(x, y)
while True:
    view.step()
    for event in view.events():
        if event.pressed:
            seed(event.x, event.y)
    for _ in range(STEPS_PER_FRAME):
        eaten = food * life * life
        food += 0.16 * laplacian(food) - eaten + feed.value * (1 - food)
        life += 0.08 * laplacian(life) + eaten - (feed.value + kill.value) * life
    view.show(life, range=(0, 0.45))
