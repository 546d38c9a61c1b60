/* Textures that stand in for media, and Shadertoy's keyboard. For the render thread. */
#pragma once

#include "data/pass.h"

enum pattern_kind {
    PATTERN_NONE,
    PATTERN_TEST_PICTURE,
    PATTERN_BLACK,
    PATTERN_SILENCE, /* a sound wave that rests at 0.5 */
    PATTERN_KEYBOARD,
    PATTERN_NOISE,
    PATTERN_CUBE_NOISE,
    PATTERN_VOLUME_NOISE,
};

/* All zeros until it is first made. */
struct pattern {
    enum pattern_kind kind;
    unsigned texture; /* with mip levels, if it was asked for them */
    int width, height, depth;
};

struct pattern_request {
    enum pattern_kind kind;
    struct shape shape; /* the size of a test picture, or of black */
    int variant;        /* test pictures differ, so that a transition between two can be seen */
    bool has_mipmaps, is_flipped;
    const struct moment *moment;
};

/* The kind that a scene calls "noise", say, or PATTERN_NONE. */
enum pattern_kind pattern_from_name(const char *name);

/* Its type in GLSL. */
const char *pattern_sampler_type(enum pattern_kind kind);

/* Does nothing if the texture is up to date. */
bool pattern_update(struct pattern *pattern, const struct pattern_request *request,
                    struct error *error);

void pattern_release(struct pattern *pattern);
