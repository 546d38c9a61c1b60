/* What the writer and the reader of a recording share. docs/recording-format.md specifies the
 * format. Every recording that a release has written must go on opening, so add to it, and change
 * nothing. */
#pragma once

#include <jansson.h>

#include "data/array.h"

#define RECORDING_HEADER "recording.json"
#define RECORDING_FRAMES "frames.jsonl"
#define RECORDING_CURVES "curves.jsonl"
#define RECORDING_SKIPS "skipped.jsonl"
#define RECORDING_FORMAT "farglass-recording"

enum { RECORDING_VERSION = 1 };

/* Whether the folder has a header. */
bool recording_exists(const char *folder);

/* The path of the first recording among the folder's own folders, such as "runs/7/rank-0", or NULL.
 * The caller frees it. */
char *recording_find_inside(const char *folder);

/* Refuses a header of another format, or of a later version. */
bool recording_check_header(const char *folder, struct error *error);

/* All that an .npy file cannot say of the array, as members of a new object. */
json_t *recording_describe_array(const struct array *array);

/* The reverse, for an array that was read from that file. It checks all that it takes. */
bool recording_apply_description(struct array *array, const json_t *description,
                                 struct error *error);
