#include "spawn_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* posix_spawn() passes over a descriptor that has been closed in the meantime. */
int spawn_files_close_others(posix_spawn_file_actions_t *files)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return errno;
    int failure = 0;
    long limit = sysconf(_SC_OPEN_MAX); /* glibc refuses those above it, such as Valgrind's */
    for (const struct dirent *entry; !failure && (entry = readdir(descriptors));) {
        int fd = atoi(entry->d_name);
        if (fd > STDERR_FILENO && fd < limit)
            failure = posix_spawn_file_actions_addclose(files, fd);
    }
    closedir(descriptors);
    return failure;
}
