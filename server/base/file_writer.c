#include "base/file_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { MOST_LINKS = 40 };

static bool fail(const struct file_writer *writer, struct error *error)
{
    return FAIL(error, ERROR_SYSTEM, "cannot write %s: %m", writer->path);
}

/* Unlike realpath(), this also finds the target of a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *place = text_format("%s", path), *target;
    for (int i = 0; i < MOST_LINKS && (target = g_file_read_link(place, NULL)); i++) {
        char *next = path_beside(place, target);
        g_free(target);
        free(place);
        place = next;
    }
    return place;
}

/* `old` is NULL for a new file. The name is hidden, so that a series never takes it for a frame. */
static bool open_temporary(struct file_writer *writer, const struct stat *old)
{
    if (old && access(writer->path, W_OK) != 0)
        return false;
    char *name = path_beside(writer->path, ".farglass-XXXXXX");
    writer->fd = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);
    if (writer->fd < 0) {
        free(name);
        return false;
    }
    writer->temporary = name;
    /* FAT and some network file systems have no permissions to set. */
    return !old || fchmod(writer->fd, old->st_mode & ACCESSPERMS) == 0 || errno == EPERM ||
           errno == ENOTSUP;
}

bool file_writer_open(struct file_writer *writer, const char *path, struct error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* /dev/stdout may lead to a regular file, which the shell has opened for us. */
    bool is_direct = (exists && !S_ISREG(old.st_mode)) || strcmp(path, "/dev/stdout") == 0 ||
                     text_starts_with(path, "/dev/fd/");
    *writer = (struct file_writer){
        .path = is_direct ? text_format("%s", path) : follow_links(path),
        .fd = is_direct ? open(path, O_WRONLY | O_CLOEXEC) : -1,
    };
    if (is_direct ? writer->fd >= 0 : open_temporary(writer, exists ? &old : NULL))
        return true;
    fail(writer, error);
    file_writer_abandon(writer);
    return false;
}

size_t file_write_fully(int fd, const void *data, size_t size)
{
    size_t written = 0;
    while (written < size) {
        ssize_t count = write(fd, (const char *)data + written, size - written);
        if (count < 0 && errno != EINTR)
            break;
        written += count < 0 ? 0 : count;
    }
    return written;
}

bool file_writer_write(struct file_writer *writer, const void *data, size_t size,
                       struct error *error)
{
    return file_write_fully(writer->fd, data, size) == size || fail(writer, error);
}

static bool close_and_rename(struct file_writer *writer)
{
    /* Only an old file that is about to be lost is worth a wait for the disk. */
    if (writer->temporary && access(writer->path, F_OK) == 0 && fdatasync(writer->fd) != 0)
        return false;
    int fd = writer->fd;
    writer->fd = -1;
    if (close(fd) != 0 || (writer->temporary && rename(writer->temporary, writer->path) != 0))
        return false;
    free(writer->temporary);
    writer->temporary = NULL;
    return true;
}

bool file_writer_commit(struct file_writer *writer, struct error *error)
{
    bool ok = close_and_rename(writer) || fail(writer, error);
    file_writer_abandon(writer);
    return ok;
}

void file_writer_abandon(struct file_writer *writer)
{
    if (writer->path && writer->fd >= 0)
        close(writer->fd);
    if (writer->temporary)
        unlink(writer->temporary);
    free(writer->temporary);
    free(writer->path);
    *writer = (struct file_writer){0};
}
