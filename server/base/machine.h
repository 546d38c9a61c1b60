#pragma once

#include <stddef.h>

/* The bytes of memory that this process and its neighbours may use: the machine's, or less under
 * the limit of a container or a batch job. It is read once. */
size_t machine_memory(void);
