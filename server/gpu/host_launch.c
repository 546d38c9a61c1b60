#include "gpu/host_launch.h"

#include "base/workers.h"
#include "kernels/kernel.h"

struct launch {
    const struct kernel *kernel;
    const void *arguments;
    int width;
};

static void run_rows(void *context, int first, int end)
{
    const struct launch *launch = context;
    launch->kernel->run_rows(launch->arguments, launch->width, first, end);
}

void launch_on_host(const struct kernel *kernel, const void *arguments, int width, int height)
{
    workers_split(height, run_rows, &(struct launch){kernel, arguments, width});
}
