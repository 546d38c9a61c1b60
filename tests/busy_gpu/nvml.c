/* The management library of the GPU in stand_in.c. With STAND_IN_NO_NVML set, it does not start. */
#include <stdlib.h>
#include <string.h>

enum { NOT_FOUND = 6, DRIVER_NOT_LOADED = 9 };

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device);
int nvmlDeviceGetMemoryInfo(void *device, unsigned long long total_free_used[3]);

int nvmlInit_v2(void)
{
    return getenv("STAND_IN_NO_NVML") ? DRIVER_NOT_LOADED : 0;
}

int nvmlShutdown(void)
{
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    *device = NULL;
    return strcmp(uuid, "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f") == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetMemoryInfo(void *device, unsigned long long total_free_used[3])
{
    (void)device;
    const char *free_mib = getenv("STAND_IN_FREE_MIB");
    total_free_used[1] = strtoull(free_mib ? free_mib : "80000", NULL, 10) << 20;
    return 0;
}
