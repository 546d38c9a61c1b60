/* A sink that takes a stream's pictures as H.264 of one size, each with its time. Unlike a viewer,
 * it gets a still picture again now and then, and regular key frames to seek to. For the network
 * thread: no call here waits for the GPU or an encoder. */
#pragma once

#include "encode/mp4.h"
#include "sinks/delivery.h"

struct video_recording_options {
    /* Called on any thread when there is something to take. It must not call the recording. */
    struct waker waker;
    /* Zeros for the first picture's size. Pictures of another shape get black borders. */
    int width, height;
    double bit_rate; /* 0 for one that suits the size */
};

struct video_recording;

struct video_recording *video_recording_open(struct delivery *delivery,
                                             const struct video_recording_options *options);

/* The waker is not called after this. */
void video_recording_close(struct video_recording *recording);

/* Gives the next picture, whose access unit the caller releases, or one with no access unit if
 * none is ready. Until it is taken, the stream's newer pictures are skipped. Failure is final. */
bool video_recording_take(struct video_recording *recording, struct mp4_sample *sample,
                          struct mp4_track *track, struct error *error);
