/* Notices that files have changed, by asking after them. Unlike inotify, that works on network file
 * systems, and does not mind an editor that saves by renaming.
 *
 * A set of stamps is a JSON object: path -> what the file looked like. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Stamps the file, unless the set has it already. Do so before reading it, and no edit is missed.
 * Returns the stamp, which the set owns, or NULL for an embedded file. */
json_t *watch_add(json_t *stamps, const char *path);

/* Whether any file differs from its stamp. */
bool watch_has_changed(const json_t *stamps);
