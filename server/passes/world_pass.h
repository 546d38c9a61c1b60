/* What the passes that draw a world have in common. */
#pragma once

#include "view/world/layer_kinds.h"
#include "view/world/world.h"

/* An implementation puts this first in its own struct. */
struct world_pass {
    struct pass pass;
    struct world *world;
};

void world_pass_finish(struct pass *pass);
void world_pass_annotate(struct pass *pass, struct annotations *annotations);
void world_pass_report(struct pass *pass, json_t *stats);
void world_pass_trim(struct pass *pass);

/* Members of their `struct pass_ops`. */
#define WORLD_PASS_OPS                                                                             \
    .finish = world_pass_finish, .annotate = world_pass_annotate, .report = world_pass_report,     \
    .trim = world_pass_trim
