#include "sinks/recorder/line_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_state.h"
#include "base/file_writer.h"
#include "base/memory.h"
#include "base/text.h"

bool line_file_open(struct line_file *file, const char *folder, const char *name,
                    struct error *error)
{
    *file = (struct line_file){text_format("%s/%s", folder, name), .may_be_torn = true};
    file->fd = open(file->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot open %s: %m", file->path);
    file->size = status.st_size;
    return S_ISREG(status.st_mode) ||
           FAIL(error, ERROR_BAD_FILE, "%s is no regular file", file->path);
}

/* The offset just after the last newline before `end`; 0 if there is none, and -1 on failure. */
static int64_t find_line_start(int fd, int64_t end)
{
    char block[4096];
    while (end > 0) {
        int64_t start = MAX(end - (int64_t)sizeof block, 0);
        int64_t count = file_read_at(fd, block, end - start, start);
        if (count < 0)
            return -1;
        const char *newline = memrchr(block, '\n', count);
        if (newline)
            return start + (newline - block) + 1;
        end = start;
    }
    return 0;
}

bool line_file_resume(struct line_file *file, line_reader *read_last, void *context,
                      struct error *error)
{
    int64_t size = lseek(file->fd, 0, SEEK_END);
    int64_t end = size < 0 ? -1 : find_line_start(file->fd, size);
    int64_t start = end < 0 ? -1 : find_line_start(file->fd, end - 1);
    if (start < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot read %s: %m", file->path);
    file->size = end;
    file->may_be_torn = end < size;
    return end == 0 || lines_read(file->path, start, end - start, read_last, context, error) >= 0;
}

static bool cut_torn_line(struct line_file *file)
{
    file->may_be_torn = file->may_be_torn && ftruncate(file->fd, (off_t)file->size) != 0;
    return !file->may_be_torn;
}

bool line_file_append(struct line_file *file, const void *lines, size_t size, struct error *error)
{
    size_t written = cut_torn_line(file) ? file_write_fully(file->fd, lines, size) : 0;
    bool ok = written == size;
    if (!ok)
        error_set(error, ERROR_SYSTEM, "cannot write %s: %m", file->path);
    /* A reader may have seen the whole lines already, so they stay. */
    const char *newline = memrchr(lines, '\n', written);
    file->size += newline ? newline + 1 - (const char *)lines : 0;
    file->may_be_torn |= !ok;
    cut_torn_line(file);
    return ok;
}

void line_file_close(struct line_file *file)
{
    if (file->path && file->fd >= 0)
        close(file->fd);
    free(file->path);
    *file = (struct line_file){0};
}
