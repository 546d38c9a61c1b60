"""PyTorch as a peer and as a neighbour. Each line of input is a command, and is answered by one.

encode FILE.npy   the median microseconds from that picture, as a float tensor, to JPEG bytes
saturate SECONDS  keeps the GPU full of matrix products; answers once it does
"""

import statistics
import sys
import time

import numpy as np
import torch
import torchvision


def encode(path: str) -> None:
    """The range is found, as Farglass finds it."""
    tensor = torch.from_numpy(np.load(path)).cuda().permute(2, 0, 1).contiguous() / 64 - 1
    times = []
    for _ in range(200):
        start = time.perf_counter()
        low, high = torch.aminmax(tensor)
        levels = ((tensor - low) * (255 / (high - low))).to(torch.uint8)
        torchvision.io.encode_jpeg(levels, quality=85).cpu()
        times.append(time.perf_counter() - start)
    print(1e6 * statistics.median(times), flush=True)


def saturate(seconds: str) -> None:
    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
    product = matrix @ matrix
    torch.cuda.synchronize()
    print("saturating", flush=True)
    end = time.monotonic() + float(seconds)
    earlier = torch.cuda.Event()
    while time.monotonic() < end:
        for _ in range(8):
            torch.matmul(matrix, matrix, out=product)
        earlier.synchronize()  # with the next eight queued, so the GPU never runs dry
        earlier.record()


for line in sys.stdin:
    command, argument = line.strip().split(maxsplit=1)
    {"encode": encode, "saturate": saturate}[command](argument)
