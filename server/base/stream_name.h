/* A stream's label is what its user typed. Its name is made from that, and is safe in a URL's path
 * and a file's name: letters of any script, digits, _ and -. */
#pragma once

#include "base/error.h"

enum { STREAM_NAME_MOST_CHARACTERS = 64, STREAM_NAME_SIZE = 4 * STREAM_NAME_MOST_CHARACTERS + 1 };

/* Refuses a label that is empty, too long, not UTF-8, or has a control character. */
bool stream_label_check(const char *label, struct error *error);

bool stream_name_is_valid(const char *name);

/* These make valid names: of any text, and of a file's stem. */
void stream_name_from_text(char name[STREAM_NAME_SIZE], const char *text);
void stream_name_from_path(char name[STREAM_NAME_SIZE], const char *path);

/* "stem-2", for a name or a label. The first has no number. */
void stream_name_with_number(char name[STREAM_NAME_SIZE], const char *stem, int number);
