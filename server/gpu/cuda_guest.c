#include "gpu/cuda_guest.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/log.h"

/* A context takes over 500 MiB on an H100 while it is being made. The rest is for a few frames. */
enum { ROOM_TO_ENTER = 800 << 20, ROOM_TO_STAY = 400 << 20 };

#define OVERRIDE "--backend cuda uses it anyway"

/* The driver's management library, which unlike CUDA reads free memory without a context. Its
 * header is not in every toolkit, so the few declarations are repeated here. Success is 0. */
struct nvml_memory {
    unsigned long long total, free, used;
};

struct nvml {
    int (*init)(void);
    int (*shutdown)(void);
    int (*find_device)(const char *uuid, void **device);
    int (*read_memory)(void *device, struct nvml_memory *memory);
};

static bool load_nvml(struct nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    return library && (nvml->init = dlsym(library, "nvmlInit_v2")) &&
           (nvml->shutdown = dlsym(library, "nvmlShutdown")) &&
           (nvml->find_device = dlsym(library, "nvmlDeviceGetHandleByUUID")) &&
           (nvml->read_memory = dlsym(library, "nvmlDeviceGetMemoryInfo"));
}

/* NVML names a whole card GPU-UUID, and a slice of one MIG-UUID. */
static bool find_nvml_device(const struct nvml *nvml, const char *kind, const uint8_t uuid[16],
                             void **device)
{
    char name[48];
    int length = sprintf(name, "%s", kind);
    for (int i = 0; i < 16; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        length += sprintf(name + length, "%s%02x", starts_group ? "-" : "", uuid[i]);
    }
    return nvml->find_device(name, device) == 0;
}

static bool read_free_memory(const uint8_t uuid[16], struct nvml_memory *memory)
{
    struct nvml nvml;
    if (!load_nvml(&nvml) || nvml.init() != 0)
        return false;
    void *device;
    bool ok = (find_nvml_device(&nvml, "GPU", uuid, &device) ||
               find_nvml_device(&nvml, "MIG", uuid, &device)) &&
              nvml.read_memory(device, memory) == 0;
    return nvml.shutdown() == 0 && ok;
}

static bool check_room(size_t free_bytes, size_t needed, struct error *error)
{
    return free_bytes >= needed ||
           FAIL(error, ERROR_OUT_OF_MEMORY,
                "the GPU has only %zu MiB free, which is left to the programs on it; " OVERRIDE,
                free_bytes >> 20);
}

bool cuda_may_enter(CUdevice device, const struct gpu_info *info, struct error *error)
{
    int mode;
    if (!CUDA(error, cuDeviceGetAttribute, &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device))
        return false;
    if (mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS)
        return FAIL(error, ERROR_CONFLICT,
                    "the GPU is in exclusive-process mode, so its only context is left to your "
                    "program; " OVERRIDE);
    struct nvml_memory memory;
    if (read_free_memory(info->uuid, &memory))
        return check_room(memory.free, ROOM_TO_ENTER, error);
    log_debug("NVML cannot tell the GPU's free memory, so CUDA will be asked");
    return true;
}

bool cuda_may_stay(struct error *error)
{
    size_t free_bytes, total_bytes;
    return CUDA(error, cuMemGetInfo, &free_bytes, &total_bytes) &&
           check_room(free_bytes, ROOM_TO_STAY, error);
}
