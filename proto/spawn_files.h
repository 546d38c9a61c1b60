/* What the server and libfarglass share for starting programs. */
#pragma once

#include <spawn.h>

/* Adds actions that close each descriptor that is open now, but for the standard three. It stands
 * for posix_spawn_file_actions_addclosefrom_np(), which needs glibc 2.34. Returns 0, or an errno.
 */
int spawn_files_close_others(posix_spawn_file_actions_t *files);
