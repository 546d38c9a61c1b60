/* The files of a series: those of a folder, or those that fit a name such as "frame_%04d.npy". */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { FILE_LIST_MAX = 1 << 22 };

struct file_pattern {
    char *folder;
    char *prefix, *suffix; /* around the number; NULL for a whole folder */
    int digits;            /* the least that the number has */
};

/* False, with nothing to release, if the path is neither a folder nor a numbered name. */
bool file_pattern_parse(struct file_pattern *pattern, const char *path);
void file_pattern_release(struct file_pattern *pattern);

/* In a whole folder, a name fits if it is not hidden, and is that of an image, array or PLY. */
bool file_pattern_fits(const struct file_pattern *pattern, const char *name);

/* Whether the file, which need not exist, would be among them, by its name or through a link. */
bool file_pattern_includes(const struct file_pattern *pattern, const char *file);

/* The usual extension of a frame's format, as one pointer for each; or NULL if it has none. */
const char *file_list_format(const char *name);

/* All zeros is empty. */
struct file_list {
    char **names; /* in natural order, so 9 comes before 10 */
    int64_t count;
    int64_t unfit;    /* files that do not fit the pattern */
    int64_t left_out; /* images of other formats than the commonest */
};

/* Opens none of the files. */
bool file_list_read(struct file_list *list, const struct file_pattern *pattern,
                    struct error *error);
void file_list_release(struct file_list *list);
