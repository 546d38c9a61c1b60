/* A recording's folder, claimed for writing. For the recorder's thread. Errors name the path. */
#pragma once

#include "data/array.h"
#include "sinks/recorder/line_file.h"

struct folder {
    char *path;
    int fd;
    struct line_file frames, curves, skips;
    int64_t next_number; /* for the names of a frame's files: above all that the folder has */
};

/* Makes it a recording, if it is none yet, and locks it. It waits for the lock as long as any
 * earlier recorder is `finishing`, since that may be the one that has it. Close it even if this
 * fails. */
bool folder_open(struct folder *folder, const char *path, const atomic_int *finishing,
                 struct error *error);
void folder_close(struct folder *folder);

/* Fails if `size` more bytes would leave the disk too full for the job's own files. */
bool folder_check_room(const struct folder *folder, uint64_t size, struct error *error);

/* Writes an .npy file, which gets its name once it is whole. It replaces none. */
bool folder_write_array(const struct folder *folder, const char *name, const struct array *array,
                        struct error *error);

/* Takes such a file back. */
void folder_remove(const struct folder *folder, const char *name);
