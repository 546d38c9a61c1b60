#include "graph/watch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* NFS answers stat() from a cache for up to a minute, but asks its server when a file is opened. */
static json_t *stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return json_null();
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return json_null();
    bool ok = fstat(file, &status) == 0;
    close(file);
    return ok ? json_sprintf("%lu %ld %ld.%ld", status.st_ino, status.st_size,
                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec)
              : json_null();
}

json_t *watch_add(json_t *stamps, const char *path)
{
    if (!text_starts_with(path, ":/") && !json_object_get(stamps, path))
        json_object_set_new_nocheck(stamps, path, stamp(path));
    return json_object_get(stamps, path);
}

bool watch_has_changed(const json_t *stamps)
{
    const char *path;
    json_t *old;
    json_object_foreach ((json_t *)stamps, path, old) {
        json_t *now = stamp(path);
        bool is_same = json_equal(old, now);
        json_decref(now);
        if (!is_same)
            return true;
    }
    return false;
}
