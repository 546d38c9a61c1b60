/* Named JSON values that describe one picture, such as its step, its boxes or the camera that it
 * was drawn with. Viewers get them in the same message as the picture's pixels.
 *
 * Fill them afresh for each picture: a value that has not changed is not sent again. The struct
 * belongs to one thread at a time, and all zeros is an empty one. */
#pragma once

#include <jansson.h>

#include "base/blob.h"

enum { MAX_ANNOTATIONS = 12 };

struct annotations {
    struct annotation {
        const char *name;  /* a string literal that needs no escapes in JSON */
        struct blob *json; /* the value, as text */
    } items[MAX_ANNOTATIONS];
    int count;
};

/* Takes over `value`, and replaces any of the same name. NULL adds nothing. */
void annotations_add(struct annotations *annotations, const char *name, json_t *value);

/* The same for a value that is JSON text already, to which it takes a reference of its own. Write a
 * large value once, and add that blob to every picture that it describes. */
void annotations_add_text(struct annotations *annotations, const char *name, struct blob *json);

/* NULL if there is none of that name. */
struct blob *annotations_find(const struct annotations *annotations, const char *name);

/* Makes `to` equal to `from`. Where a value's text is the same, `to` keeps its own blob, so that
 * equal values can be told by their addresses from then on. Returns whether `to` has changed. */
bool annotations_update(struct annotations *to, const struct annotations *from);

void annotations_clear(struct annotations *annotations);
