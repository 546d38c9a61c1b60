/* Turns a function of one pixel into a kernel for both back ends:
 *
 *     INLINE void invert(const struct invert_args *args, int x, int y) { ... }
 *     PIXEL_KERNEL(invert, struct invert_args)
 *
 * defines `invert_kernel`, which gpu_launch() runs over a grid. */
#pragma once

#include "kernels/compat.h"

struct kernel {
    const char *name; /* of the CUDA function, which takes (arguments, int width, int height) */
    void (*run_rows)(const void *arguments, int width, int first_row, int end_row);
};

enum { KERNEL_BLOCK_WIDTH = 32, KERNEL_BLOCK_HEIGHT = 8 };

#ifdef __CUDACC__

#define PIXEL_KERNEL(function, Arguments)                                                          \
    extern "C" __global__ void function##_entry(const __grid_constant__ Arguments arguments,       \
                                                int width, int height)                             \
    {                                                                                              \
        int x = blockIdx.x * KERNEL_BLOCK_WIDTH + threadIdx.x;                                     \
        int y = blockIdx.y * KERNEL_BLOCK_HEIGHT + threadIdx.y;                                    \
        if (x < width && y < height)                                                               \
            function(&arguments, x, y);                                                            \
    }

#else

/* The private copy tells the compiler that no store to an image changes the arguments. */
#define PIXEL_KERNEL(function, Arguments)                                                          \
    static void function##_rows(const void *shared, int width, int first_row, int end_row)         \
    {                                                                                              \
        const Arguments arguments = *(const Arguments *)shared;                                    \
        for (int y = first_row; y < end_row; y++)                                                  \
            for (int x = 0; x < width; x++)                                                        \
                function(&arguments, x, y);                                                        \
    }                                                                                              \
    const struct kernel function##_kernel = {#function "_entry", function##_rows};

#endif
