/* The bytes that a decoder reads: a file, a POST's body, a member of an archive, or what a zlib
 * stream inflates to. An input is shared by reference counting, and any thread may read it.
 *
 * Files are never mapped: a program that saves over one would crash us with SIGBUS. */
#pragma once

#include "base/blob.h"

struct input;

struct input_ops {
    bool (*read)(struct input *input, uint64_t offset, size_t size, void *to, struct error *error);
    void (*close)(struct input *input); /* optional: frees the implementation's own members */
};

/* An implementation puts this first in its own struct. */
struct input {
    const struct input_ops *ops;
    atomic_int references;
    uint64_t size;        /* of a gzip stream, the most that it can inflate to */
    struct blob *bytes;   /* all of them, if they are in memory; then there are no ops */
    struct input *parent; /* what it reads from, or NULL */
};

/* Allocates an implementation's zeroed struct of `size` bytes. It takes a reference to `parent`. */
void *input_create(const struct input_ops *ops, size_t size, struct input *parent);

/* Each takes a reference. A range lies within `whole`. */
struct input *input_from_blob(struct blob *bytes);
struct input *input_from_range(struct input *whole, uint64_t offset, uint64_t size);

/* What a gzip file holds. */
struct input *input_from_gzip(struct input *packed);

/* What a zip archive's deflated member holds, given its size and checksum. */
struct input *input_from_deflate(struct input *packed, uint64_t size, uint32_t crc);

struct input *input_ref(struct input *input);

/* Accepts NULL. */
void input_unref(struct input *input);

/* Both fail, as for a truncated file, unless all of the range is there. */
bool input_read(struct input *input, uint64_t offset, size_t size, void *to, struct error *error);
struct blob *input_take(struct input *input, uint64_t offset, size_t size, struct error *error);

/* Reads what is there of the range, as a library's callback should. Returns how much, or -1. */
int64_t input_read_some(struct input *input, uint64_t offset, size_t size, void *to,
                        struct error *error);
