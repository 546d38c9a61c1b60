"""Writes orbital.npz: the amplitude of hydrogen's 4d orbital, with m = 0."""

import numpy as np

line = np.linspace(-34, 34, 80)
z, y, x = np.meshgrid(line, line, line, indexing="ij")
r = np.sqrt(x**2 + y**2 + z**2)
amplitude = np.abs((1 - r / 12) * np.exp(-r / 4) * (3 * y**2 - r**2))
np.savez_compressed("orbital.npz", amplitude=np.uint8(amplitude / amplitude.max() * 255 + 0.5))
