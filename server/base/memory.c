#include "base/memory.h"

#include "base/log.h"

static void *require(void *memory)
{
    if (!memory) {
        log_error("out of memory");
        abort();
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return require(calloc(MAX(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return require(reallocarray(memory, MAX(count, 1), size));
}
