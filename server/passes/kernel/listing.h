/* The text that a compiler will get. Includes are resolved here and not by the compilers, so
 * that both see the same text, embedded files can be included, and each file can be watched. */
#pragma once

#include <stdio.h>

#include "data/pass.h"

struct listing {
    FILE *text; /* writes to `data` */
    char *data;
    size_t size;
    /* Each identifier outside comments and strings, with where it first stands: [path, line]. */
    json_t *identifiers;
    bool wants_vector_math;
};

void listing_open(struct listing *listing);

/* Appends `code` with its includes, marked with their paths and line numbers. Included files are
 * added to the watcher. One that cannot be read becomes an #error, which an #if may still
 * skip. */
bool listing_add(struct listing *listing, struct watcher watcher, const char *path,
                 const char *code, struct error *error);

/* With "(" after it, `identifier` matches only a function's name. */
bool listing_mentions(const struct listing *listing, const char *identifier);

/* Each writes a #line, so that errors in what follows point there, or at the first use. */
void listing_write_place(FILE *to, const char *path, int line);
void listing_point_at(const struct listing *listing, const char *identifier, FILE *to);

/* The text so far, until the next write. */
const char *listing_text(struct listing *listing);

void listing_close(struct listing *listing);
