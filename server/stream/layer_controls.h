/* The parameters of a stream's layers, such as hull.visible. They come and go with the data, so
 * they are no part of the stream's list: their values are kept by name alone, and reach the passes
 * as JSON. So one can be set before its layer comes, and outlasts it. The stream's lock guards
 * this. */
#pragma once

#include "base/param.h"

/* All zeros is for a stream that can have no layers. */
struct layer_controls {
    /* Whether a name could be that of a layer's parameter, and if so what it takes. */
    bool (*find)(const char *name, struct param *param);
    json_t *defaults;          /* that scenes give */
    char file_name[NAME_SIZE]; /* of the first source, unless that is a program */
    json_t *ever_listed;       /* an object with the names of all that have been */
    struct param_list listed;  /* of the layers that there are */
};

void layer_controls_release(struct layer_controls *layers);

/* Whether it could be the name of a layer's parameter. If so, `param` describes that as far as it
 * is known with no data. */
bool layer_controls_knows(const struct layer_controls *layers, const char *name,
                          struct param *param);

/* The first file's layer is named after it once it has company. Alone it has no name, or is named
 * "points". Any of these stands for whichever is listed, so this returns that name, or `name`. */
const char *layer_controls_resolve(const struct layer_controls *layers, const char *name);

/* Appends a sentence for each of the `set` values that suits no layer that there has been. */
void layer_controls_warn(const struct layer_controls *layers, json_t *set,
                         const struct param_list *others, json_t *notices);

/* Checks and clamps a value for such a name, and returns it. With `is_strict`, it must suit a layer
 * that is there. */
json_t *layer_controls_check(const struct layer_controls *layers, const char *name,
                             const json_t *json, bool is_strict, struct error *error);

/* The values that are for layers, by name: the defaults, and then those in each of the `count`
 * objects of `set`. Names in `others` are left out. The result shares nothing with them. */
json_t *layer_controls_gather(const struct layer_controls *layers, json_t *const *set, int count,
                              const struct param_list *others);

/* Takes the list as it now is, but for names in `others`. Returns whether viewers must be given it
 * again. */
bool layer_controls_list(struct layer_controls *layers, const struct param_list *params,
                         const struct param_list *others);

/* For those that are offered: appends their descriptions, or sets their values by name. `gathered`
 * is from layer_controls_gather(). */
void layer_controls_describe(const struct layer_controls *layers, json_t *descriptions);
void layer_controls_write(const struct layer_controls *layers, const json_t *gathered,
                          json_t *values);
