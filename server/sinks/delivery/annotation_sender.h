/* Which bytes of a picture's annotations go in each of a viewer's frames.
 *
 * A value is sent once, with its picture. One that would hold up the picture for long on this link
 * follows it in pieces instead, and is given up if a picture with another value comes first. */
#pragma once

#include "data/annotations.h"

/* The bytes of one value that a frame carries. It holds a reference to `json`. */
struct annotation_piece {
    const char *name;
    struct blob *json;
    size_t offset, length;
};

/* All zeros has nothing to send. */
struct annotation_sender {
    struct annotations values;
    struct {
        size_t sent;    /* bytes */
        bool is_listed; /* an earlier frame has had this value */
    } progress[MAX_ANNOTATIONS];
    bool has_news; /* the values differ from those of the last frame */
};

/* Makes `values` those of the coming frames. Equal values must be the same blob. */
void annotation_sender_offer(struct annotation_sender *sender, const struct annotations *values);

/* Whether the viewer lacks any part of `values`, or has one that is no longer among them. */
bool annotation_sender_lacks(const struct annotation_sender *sender,
                             const struct annotations *values);

/* Fills in a piece for every value, which may be empty, and returns how many there are. `rate` is
 * the link's, in bytes per microsecond. */
int annotation_sender_take(struct annotation_sender *sender, double rate,
                           struct annotation_piece pieces[MAX_ANNOTATIONS]);

/* Forgets the values, and what the viewer has of them. */
void annotation_sender_reset(struct annotation_sender *sender);
