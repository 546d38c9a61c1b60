/* One receiver of a stream's pictures, as the network thread sees it. No call here waits for the
 * GPU or an encoder. */
#pragma once

#include <jansson.h>

#include "encode/regions.h"
#include "proto/frame.h"
#include "sinks/delivery.h"
#include "sinks/delivery/annotation_sender.h"

/* One binary message of the protocol. Its files are shared with other viewers. */
struct frame_message {
    struct frame_header header;
    size_t size;     /* on the wire */
    bool wants_ping; /* just before it, whose answer goes to viewer_note_echo() */
    size_t padding;  /* bytes that must go just before it, to measure the link */
    struct annotation_piece annotations[MAX_ANNOTATIONS];
    int annotation_count;
    struct frame_message_part {
        struct region region;
        struct blob *file;
    } parts[];
};

/* Accepts NULL. */
void frame_message_free(struct frame_message *message);

/* As the protocol names it. */
const char *codec_name(enum frame_codec codec);

/* For sets of codecs. */
#define CODEC_BIT(codec) (1u << (codec))

struct viewer_options {
    /* Called on any thread when there is something to take. It must not call the viewer. */
    struct waker waker;
    bool wants_whole_files; /* every frame is one JPEG file, at full size */
};

/* What its user has pinned. Zeros leave the choice to the server. */
struct viewer_wish {
    enum frame_codec codec;
    int quality; /* 1 to 100 */
};

struct viewer;

/* It counts as a viewer from now, and gets frames from viewer_start(). */
struct viewer *viewer_open(struct delivery *delivery, const struct viewer_options *options);

/* The waker is not called after this. Accepts NULL. */
void viewer_close(struct viewer *viewer);

/* What a viewer can read. */
struct viewer_abilities {
    unsigned codecs; /* a CODEC_BIT of each */
    bool reads_annotations;
};

/* Forgets what is unacknowledged, and brings a whole picture. */
void viewer_start(struct viewer *viewer, struct viewer_abilities abilities);

void viewer_pin(struct viewer *viewer, struct viewer_wish wish);
void viewer_hide(struct viewer *viewer, bool is_hidden);

/* The next frame, or NULL. The caller must start to send it now, and frees it. */
struct frame_message *viewer_take(struct viewer *viewer);

/* Fails for a frame that was never taken. */
bool viewer_acknowledge(struct viewer *viewer, uint32_t frame, struct error *error);
bool viewer_owes_acknowledgement(struct viewer *viewer);
void viewer_note_echo(struct viewer *viewer, uint32_t frame);

/* True once for each reason why this viewer can get no frames. */
bool viewer_take_failure(struct viewer *viewer, struct error *error);

/* Whether its codec, quality or scale has changed since the last viewer_describe(). */
bool viewer_has_news(struct viewer *viewer);

/* Its own members of the `stats` message. */
json_t *viewer_describe(struct viewer *viewer);
