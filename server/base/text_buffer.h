/* Collects what is printed to a FILE, and makes a blob of it. */
#pragma once

#include <stdio.h>

#include "base/blob.h"

/* It must not move while it is open. */
struct text_buffer {
    FILE *file;
    char *text;
    size_t size;
};

FILE *text_buffer_open(struct text_buffer *buffer) __attribute__((returns_nonnull));

/* Fails if memory ran out. */
struct blob *text_buffer_close(struct text_buffer *buffer, struct error *error);
