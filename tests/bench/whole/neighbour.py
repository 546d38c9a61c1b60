"""PyTorch in a process of its own, which keeps the GPU full of matrix products.

Each line of input is a command, and is answered with a number:

wake              0, once it is ready
multiply SECONDS  products per second
publish SECONDS N the same, while it shows a 1080p RGB float tensor after every Nth
"""

import asyncio
import contextlib
import subprocess
import sys
import time

BATCH = 8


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
        view = farglass.Stream("picture", quiet=True)
        view.show(frames[0])
    torch.cuda.synchronize()

    for command, *numbers in map(str.split, sys.stdin):
        start, count, earlier = time.monotonic(), 0, torch.cuda.Event()
        while numbers and time.monotonic() < start + float(numbers[0]):
            for i in range(BATCH):
                torch.matmul(matrix, matrix, out=product)
                if command == "publish" and (i + 1) % int(numbers[1]) == 0:
                    view.show(frames[(count + i) % len(frames)])
            earlier.synchronize()  # with the next batch queued, so the GPU never runs dry
            earlier.record()
            count += BATCH
        torch.cuda.synchronize()
        print(count / (time.monotonic() - start), flush=True)


if __name__ == "__main__":
    main()
