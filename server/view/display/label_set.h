/* The text of labels.hidden, such as "3, 7..9, 255". A span may leave out either end. */
#pragma once

#include "base/param.h"
#include "kernels/display/mask.h"

bool label_set_parse(const char *text, struct label_set *set, struct error *error);

/* A `check` for such a parameter. */
bool label_set_check(const struct param *param, struct value *value, struct error *error);
