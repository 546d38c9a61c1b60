/* Runs one pass with no stream around it. */
#pragma once

#include "data/pass.h"

enum { TRIAL_MAX_PARAMS = 16 };

struct trial {
    struct pass *pass;
    struct moment moment;
    struct value values[TRIAL_MAX_PARAMS];
    struct image *outputs[PASS_MAX_OUTPUTS];
    struct pass_run run;
};

/* Takes the pass over, with its parameters at their defaults and an rgba8 view of this size. */
void trial_start(struct trial *trial, struct gpu *gpu, struct pass *pass, int width, int height);
void trial_set(struct trial *trial, const char *param, double value);

/* Runs a frame, and gives the caller one of its outputs. */
struct bitmap trial_frame(struct trial *trial, int output);
void trial_end(struct trial *trial);
