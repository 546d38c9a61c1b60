/* Turns a function of one pixel into a kernel for both back ends:
 *
 *     INLINE void invert(const struct invert_args *args, int x, int y) { ... }
 *     PIXEL_KERNEL(invert, struct invert_args)
 *
 * defines `invert_kernel`, which gpu_launch() runs over a grid. For work on whole images, span.h
 * and tile.h have forms that load wide words on the GPU and vectorise on the CPU. */
#pragma once

#include "kernels/compat.h"

struct kernel {
    const char *name; /* of the CUDA function, which takes (arguments, int width, int height) */
    void (*run_rows)(const void *arguments, int width, int first_row, int end_row);
    /* How much of the grid one block of threads covers; 0 for a pixel per thread. */
    int block_width, block_height;
};

enum {
    KERNEL_BLOCK_WIDTH = 32,
    KERNEL_BLOCK_HEIGHT = 8,
    KERNEL_BLOCK_THREADS = KERNEL_BLOCK_WIDTH * KERNEL_BLOCK_HEIGHT,
};

#ifdef __CUDACC__

/* Whether the next kernel may take its places on the GPU while this one runs. */
enum next_kernel { NEXT_STARTS_EARLY, NEXT_STARTS_AFTER };

/* From compute capability 9.0 on, a kernel can be started while the one before it still runs, which
 * hides the microseconds between them. This waits until that one has ended and its writes can be
 * seen. Every `struct kernel` must call it before it touches global memory. */
INLINE void await_earlier_kernel(enum next_kernel next = NEXT_STARTS_EARLY)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
    if (next == NEXT_STARTS_EARLY)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
}

#define KERNEL_ENTRY(function, Arguments)                                                          \
    extern "C" __global__ void __launch_bounds__(KERNEL_BLOCK_THREADS)                             \
        function##_entry(const __grid_constant__ Arguments arguments, int width, int height)

/* Calls the function at every `step`th pixel of each row. */
#define STEP_KERNEL(function, Arguments, step, gpu_step)                                           \
    KERNEL_ENTRY(function, Arguments)                                                              \
    {                                                                                              \
        await_earlier_kernel();                                                                    \
        int x = (blockIdx.x * KERNEL_BLOCK_WIDTH + threadIdx.x) * (step);                          \
        int y = blockIdx.y * KERNEL_BLOCK_HEIGHT + threadIdx.y;                                    \
        if (x < width && y < height)                                                               \
            function(&arguments, x, y);                                                            \
    }

#else

/* The private copy tells the compiler that no store to an image changes the arguments. */
#define KERNEL_LOOPS(function, Arguments, step_x, step_y, block_width, block_height)               \
    VECTORISED static void function##_rows(const void *shared, int width, int first, int end)      \
    {                                                                                              \
        const Arguments arguments = *(const Arguments *)shared;                                    \
        for (int y = (first + (step_y)-1) / (step_y) * (step_y); y < end; y += (step_y))           \
            for (int x = 0; x < width; x += (step_x))                                              \
                function(&arguments, x, y);                                                        \
    }                                                                                              \
    const struct kernel function##_kernel = {#function "_entry", function##_rows, block_width,     \
                                             block_height};

#define STEP_KERNEL(function, Arguments, step, gpu_step)                                           \
    KERNEL_LOOPS(function, Arguments, step, 1, (gpu_step)*KERNEL_BLOCK_WIDTH, KERNEL_BLOCK_HEIGHT)

#endif

#define PIXEL_KERNEL(function, Arguments) STEP_KERNEL(function, Arguments, 1, 1)
