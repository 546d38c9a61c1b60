/* What farglass_show() costs its caller, for a 1080p RGB float image. It needs a running server. */
#include <farglass.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "bench.h"

enum { WIDTH = 1920, HEIGHT = 1080, BURST = 100, BURSTS = 20 };

int main(int argc, char **argv)
{
    struct gpu *gpu = bench_start(&argc, argv);
    struct gpu_buffer pixels = {0};
    struct error error;
    size_t size = sizeof(float[HEIGHT][WIDTH][3]);
    bench_check(gpu_buffer_reserve(gpu, &pixels, size, ON_DEVICE, &error) && gpu_wait(gpu, &error),
                &error);
    farglass_stream *view = farglass_open("from_c", &(farglass_options){.quiet = true});
    farglass_image image = {pixels.data, WIDTH, HEIGHT, .format = FARGLASS_RGB32F};

    /* In bursts, since a full CUDA queue would make the calls wait. The first allocates. */
    int64_t total = 0;
    for (int burst = 0; burst <= BURSTS; burst++) {
        int64_t start = clock_now();
        for (int i = 0; i < BURST; i++)
            bench_check(farglass_show(view, &image) == 0 ||
                            FAIL(&error, ERROR_SYSTEM, "%s", farglass_error()),
                        &error);
        total += burst > 0 ? clock_now() - start : 0;
        farglass_flush(view);
    }
    bench_row("farglass_show() from C");
    bench_value("us", (double)total / (BURST * BURSTS));
    farglass_close(view);
    gpu_buffer_free(gpu, &pixels);
    return bench_finish(gpu);
}
