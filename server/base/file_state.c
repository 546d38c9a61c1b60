#include "base/file_state.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"

/* File times advance with the kernel's tick, so two changes within one tick get the same time. */
#define LONGEST_TICK (20 * MILLISECOND)

/* Linux's headers have these from 5.17 on. */
#ifndef SMB2_SUPER_MAGIC
#define CIFS_SUPER_MAGIC 0xFF534D42
#define SMB2_SUPER_MAGIC 0xFE534D42
#endif

int file_open(const char *path, struct error *error)
{
    /* Merely opening a FIFO would release a writer that waits for its real reader. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(error, ERROR_BAD_FILE, "%s: not a regular file", path);
        return -1;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "%s: %m", path);
    return fd;
}

/* The kernel grants a read lease only on a file that nobody can write to. It is given back at
 * once. A writer that comes in between raises a signal, so we ask for one that is ignored. */
static enum file_writers find_writers(int fd)
{
    if (fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0)
        return fcntl(fd, F_SETLEASE, F_UNLCK) == 0 ? WRITERS_NONE : WRITERS_UNKNOWN;
    struct statfs system;
    if (errno != EAGAIN || fstatfs(fd, &system) != 0)
        return WRITERS_UNKNOWN;
    /* These refuse with the same error whenever their server has not delegated the file. */
    uint32_t type = (uint32_t)system.f_type;
    bool is_remote =
        type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
    return is_remote ? WRITERS_UNKNOWN : WRITERS_SOME;
}

static struct file_state describe(const struct stat *status, enum file_writers writers)
{
    int64_t changed_at = status->st_ctim.tv_sec * 1000 * SECOND + status->st_ctim.tv_nsec;
    return (struct file_state){status->st_ino, status->st_size, changed_at, writers};
}

bool file_state_read(int fd, struct file_state *state, struct error *error)
{
    enum file_writers writers = find_writers(fd);
    struct stat status;
    if (fstat(fd, &status) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot read: %m");
    *state = describe(&status, writers);
    return true;
}

bool file_state_equal(const struct file_state *a, const struct file_state *b)
{
    return a->inode == b->inode && a->size == b->size && a->changed_at == b->changed_at;
}

bool file_state_holds(int fd, const struct file_state *state)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    struct file_state now = describe(&status, state->writers);
    return file_state_equal(&now, state);
}

bool file_state_is_settled(const struct file_state *state)
{
    return state->writers == WRITERS_NONE && clock_wall() - state->changed_at / 1000 > LONGEST_TICK;
}

int64_t file_read_at(int fd, void *to, uint64_t size, uint64_t offset)
{
    uint64_t filled = 0;
    while (filled < size) {
        ssize_t count = pread(fd, (char *)to + filled, size - filled, (off_t)(offset + filled));
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        filled += count < 0 ? 0 : count;
    }
    return (int64_t)filled;
}
