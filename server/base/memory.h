/* Small allocations, which end the program if they fail. Anything whose size a user chooses goes
 * through blob.h or bitmap.h, which report failure. */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))
#define UNUSED __attribute__((unused))

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
