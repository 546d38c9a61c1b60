/* A video encoder with a viewer behind it, which decodes each picture as soon as it comes. */
#pragma once

#include "encode/video.h"

struct video_player {
    struct video_encoder *encoder;
    struct bitmap picture; /* the next to be shown. By default a scene, which then pans */
    /* Of the last picture. */
    bool was_key_frame;
    size_t bytes;
    uint8_t *rgb; /* as decoded, and cropped to the picture's size */
    double psnr;
    struct error error;
    bool may_retry;
};

struct video_player *video_player_open(struct gpu *gpu, int width, int height);
void video_player_close(struct video_player *player);

/* The job's encoder and picture are filled in. Returns false if the encoder reports a failure.
 * Fails the test if the picture does not decode at once, or if a key frame's SPS
 * is not fit for a browser. */
bool video_player_show(struct video_player *player, struct video_job job);
