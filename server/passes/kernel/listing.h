/* The text of a kernel as a compiler will get it, with its includes in place. */
#pragma once

#include <stdio.h>

#include "passes/includes.h"

struct listing {
    FILE *text; /* writes to `data` */
    char *data;
    size_t size;
    /* Each identifier outside comments and strings, with where it first stands: [path, line]. */
    json_t *identifiers;
    bool wants_vector_math;
    struct origin next; /* what the compiler will take the next line for */
};

void listing_open(struct listing *listing);

/* Appends `code` with its includes, marked with their paths and line numbers. */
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
