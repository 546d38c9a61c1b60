/* Checks the keys and types of a scene's JSON, before anything is opened. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* A scene file's object. Its passes are not looked into. */
bool scene_check(const json_t *json, struct error *error);

/* One pass's object. */
bool scene_check_entry(const json_t *entry, struct error *error);
