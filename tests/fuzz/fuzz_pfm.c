#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return size > 1 && (data[1] == 'F' || data[1] == 'f') ? fuzz_image(data, size, "P") : -1;
}
