"""PyTorch in a process of its own, which keeps the GPU full of matrix products.

Each line of input is a command, and is answered with a number:

multiply SECONDS  products per second
show SECONDS      the same, while it plots two GPU scalars after every eight products, and shows a
                  1080p RGB float tensor with a mask ten times a second

Its argument, if any, is a folder to record to.
"""

import sys
import time

import farglass
import torch

BATCH = 8
SHOWS_PER_SECOND = 10


def main():
    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
    product = matrix @ matrix
    coarse = torch.rand(7, 3, 27, 48, device="cuda")
    frames = torch.nn.functional.interpolate(coarse, (1080, 1920), mode="bilinear")
    masks = (frames[:, 0] * 4).to(torch.uint8)
    view = farglass.Stream("picture", quiet=True, record=sys.argv[1] if sys.argv[1:] else None)
    loss, norm, step = product[0, 0], product[1, 1], 0

    for command, seconds in map(str.split, sys.stdin):
        start, count, shown, earlier = time.monotonic(), 0, 0, torch.cuda.Event()
        while (elapsed := time.monotonic() - start) < float(seconds):
            for _ in range(BATCH):
                torch.matmul(matrix, matrix, out=product)
            if command == "show":
                view.plot({"loss": loss, "norm": norm}, step=(step := step + 1))
            if command == "show" and shown < elapsed * SHOWS_PER_SECOND:
                view.show(frames[shown % 7], labels=masks[shown % 7], step=step)
                shown += 1
            earlier.synchronize()  # with the next batch queued, so the GPU never runs dry
            earlier.record()
            count += BATCH
        torch.cuda.synchronize()
        print(count / (time.monotonic() - start), flush=True)


if __name__ == "__main__":
    main()
