/* A scene says which passes to open and how they are wired. A command line's chain is one too. */
#pragma once

#include "data/pass.h"

enum { SCENE_MAX_STEPS = 256, SCENE_MAX_DEPTH = 8 };

struct step {
    char name[NAME_SIZE];
    bool is_prefixed; /* its parameters start with its name */
    /* All that opening it depends on: "path", its scene's "common" and "common_path" if any, and
     * "entry", its object in the scene. */
    json_t *spec;
    /* Input name -> [step index, output name or ""]. If NULL, it follows the step before it. */
    json_t *inputs;
};

struct scene {
    struct step steps[SCENE_MAX_STEPS];
    int count;
    json_t *defaults; /* parameter name -> value */
    json_t *notices;
    json_t *stamps; /* borrowed; every file is added before it is read */
};

void scene_init(struct scene *scene, json_t *stamps);
void scene_release(struct scene *scene);

/* Appends the step that `entry` describes, as a pass in a scene file would, or all the steps of the
 * scene file that it uses. Paths are relative to the working directory. */
bool scene_append(struct scene *scene, const json_t *entry, struct error *error);

/* Turns an array of paths and built-ins' names, or NULL, into an array of such entries. */
json_t *scene_entries(const json_t *uses);

/* Appends a step for a pass that is open already. */
void scene_append_given(struct scene *scene, const char *name);

/* Whether the server's own parameters start with it. */
bool scene_name_is_reserved(const char *name);

/* Makes `name` differ from the server's prefixes and every step's name. */
void scene_make_unique(const struct scene *scene, char name[NAME_SIZE]);
