/* Shadertoy's JSON export, turned into a scene. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Whether it is an object with "renderpass": bare, in a list, or under "Shader". */
bool shadertoy_is_export(const json_t *json);

/* Returns a scene with the export's code inline, in "code" and "common_code", and with "notices"
 * about what was replaced or ignored. Media is looked for beside `path`. */
json_t *shadertoy_to_scene(const json_t *json, const char *path, struct error *error);
