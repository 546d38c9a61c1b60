/* The kinds of layer, and the names of their parameters. Any thread may call these. */
#pragma once

#include "view/world/layer.h"

/* In the order in which they are drawn. NULL past the last. */
const struct layer_kind *layer_kind_at(int index);

/* NULL if an item of that role is no layer. */
const struct layer_kind *layer_kind_for(enum item_role role);

/* The parameter that every layer has beside those of its kind. */
extern const struct param layer_visible_param;

/* Whether a name such as "hull.visible" or "color_by" could be that of a layer's parameter. If so,
 * `param` describes it as far as that is known with no data. */
bool layer_param_find(const char *name, struct param *param);

/* The same, for a world whose layers all have their names before their parameters. */
bool layer_param_find_prefixed(const char *name, struct param *param);
