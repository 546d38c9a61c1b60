/* Bytes that are written once, then shared between threads by reference counting. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct blob {
    uint8_t *data;
    size_t size; /* its maker may lower this before sharing it */
    /* Private. */
    atomic_int references;
    void (*release)(void *owner);
    void *owner;
};

/* Uninitialised bytes aligned to 64, followed by a zero byte. */
struct blob *blob_create(size_t size, struct error *error);
struct blob *blob_copy(const void *data, size_t size, struct error *error);

/* Borrowed bytes. `release`, if any, is called on the thread that drops the last reference. */
struct blob *blob_wrap(void *data, size_t size, void (*release)(void *owner), void *owner);

/* A range of `whole`, which it keeps alive. */
struct blob *blob_slice(struct blob *whole, size_t offset, size_t size);

/* Both accept NULL. */
struct blob *blob_ref(struct blob *blob);
void blob_unref(struct blob *blob);

/* Whether anyone but the caller holds it. If not, the caller may write to it again. */
bool blob_is_shared(const struct blob *blob);
