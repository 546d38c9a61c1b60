#include <string.h>

#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!memmem(data, size, "renderpass", strlen("renderpass")))
        return -1;
    fuzz_scene(data, size);
    return 0;
}
