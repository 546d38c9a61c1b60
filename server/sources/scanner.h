/* Reads the words and numbers of a text header, and never past the file's end. */
#pragma once

#include "base/blob.h"

enum { WORD_SIZE = 128 };

struct scanner {
    const uint8_t *start, *at, *end;
    bool has_comments; /* from # to the end of the line */
};

/* Starts after the byte-order mark, if there is one. */
struct scanner scanner_start(const struct blob *file);

size_t scanner_left(const struct scanner *scanner);

/* The line that it is in, from 1. This counts them, so it is for error messages. */
size_t scanner_line_number(const struct scanner *scanner);

/* Passes `text` if that comes next. */
bool scanner_take(struct scanner *scanner, const char *text);

/* Passes white space, line ends and comments. */
void scanner_skip(struct scanner *scanner);

/* Passes the rest of the line and its end, and returns a scanner of that rest. */
struct scanner scanner_line(struct scanner *scanner);

/* Skips, then reads up to white space. A longer word is cut short. False at the end. */
bool scanner_word(struct scanner *scanner, char word[WORD_SIZE]);

/* These read one word. An error gives the line, and says that `what` was expected. */
bool scanner_number(struct scanner *scanner, const char *what, double *number, struct error *error);
bool scanner_integer(struct scanner *scanner, const char *what, int64_t least, int64_t most,
                     int64_t *integer, struct error *error);

/* Passes the one white-space character between a header and `size` bytes of binary data, or both
 * of a CRLF where the file's length shows that it is one. */
void scanner_end_header(struct scanner *scanner, double size);
