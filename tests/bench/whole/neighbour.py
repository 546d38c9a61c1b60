"""PyTorch in a process of its own, which keeps the GPU full of matrix products.

Each line of input is a command, and is answered with a number:

wake              0, once it is ready
multiply SECONDS  products per second
publish SECONDS N the same, while it shows a 1080p RGB float tensor after every Nth
train SECONDS     the same, while it plots two GPU scalars after every eight products, and shows
                  that tensor with a mask ten times a second

The last two need its first argument, a photo as .npy. A second is a folder to record to.
"""

import asyncio
import contextlib
import subprocess
import sys
import time

BATCH = 8
TRAINING_SHOWS_PER_SECOND = 10


@contextlib.contextmanager
def neighbour(*arguments, **options):
    async def ask(command):
        print(command, file=process.stdin, flush=True)
        return float(await asyncio.to_thread(process.stdout.readline))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__, *arguments], **pipes, **options) as process:
        try:
            yield ask
        finally:
            process.terminate()


def main():
    import numpy as np
    import torch

    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
    product = matrix @ matrix
    if len(sys.argv) > 1:
        import farglass

        photo = torch.from_numpy(np.load(sys.argv[1])).cuda().permute(2, 0, 1) / 64 - 1
        frames = [photo.roll(3 * i, 2).contiguous() for i in range(7)]
        masks = [(2 * frame[0]).clamp(0, 3).to(torch.uint8) for frame in frames]
        view = farglass.Stream("picture", quiet=True, record=(sys.argv + [None])[2])
        view.show(frames[0])
    torch.cuda.synchronize()

    step = 0
    for command, *numbers in map(str.split, sys.stdin):
        start, count, shown, earlier = time.monotonic(), 0, 0, torch.cuda.Event()
        while numbers and (elapsed := time.monotonic() - start) < float(numbers[0]):
            for i in range(BATCH):
                torch.matmul(matrix, matrix, out=product)
                if command == "publish" and (i + 1) % int(numbers[1]) == 0:
                    view.show(frames[(count + i) % len(frames)])
            if command == "train":
                view.plot({"loss": product[0, 0], "norm": product[1, 1]}, step=(step := step + 1))
            if command == "train" and shown < elapsed * TRAINING_SHOWS_PER_SECOND:
                view.show(frames[shown % 7], labels=masks[shown % 7], step=step)
                shown += 1
            earlier.synchronize()  # with the next batch queued, so the GPU never runs dry
            earlier.record()
            count += BATCH
        torch.cuda.synchronize()
        print(count / (time.monotonic() - start), flush=True)


if __name__ == "__main__":
    main()
