/* A process can die between a read() and counting what it got. So bytes are first spliced into a
 * relay pipe, which copies nothing, and are read from there only once they have been counted. The
 * relay outlives the process, and what is left in it completes the count. */
#include "sources/kept_pipe.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

/* Set in a position that does not yet count what is in the relay. */
#define UNCOUNTED (UINT64_C(1) << 63)

struct kept_pipe {
    struct kept_pipe *next;
    dev_t device;
    ino_t inode;
    int fd, relay[2];
    _Atomic uint64_t *position; /* in shared memory */
    atomic_bool is_claimed;     /* each child has its own */
};

static struct kept_pipe *kept_pipes;

static struct kept_pipe *find(const struct stat *status)
{
    struct kept_pipe *pipe = kept_pipes;
    while (pipe && (pipe->device != status->st_dev || pipe->inode != status->st_ino))
        pipe = pipe->next;
    return pipe;
}

struct kept_pipe *kept_pipe_find(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? find(&status) : NULL;
}

bool kept_pipe_add(const char *path, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 || find(&status) ||
        !(S_ISFIFO(status.st_mode) || (is_stdin && S_ISSOCK(status.st_mode))))
        return true;
    struct kept_pipe *pipe = NEW(struct kept_pipe);
    *pipe = (struct kept_pipe){kept_pipes, status.st_dev, status.st_ino};
    kept_pipes = pipe;
    pipe->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (pipe->fd < 0 || pipe2(pipe->relay, O_NONBLOCK | O_CLOEXEC) != 0 ||
        (pipe->position = mmap(NULL, sizeof *pipe->position, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0)) == MAP_FAILED)
        return FAIL(error, ERROR_SYSTEM, "%s: cannot open: %m", path);
    return true;
}

bool kept_pipe_claim(struct kept_pipe *pipe, int fd, uint64_t *position)
{
    if (atomic_exchange(&pipe->is_claimed, true))
        return false;
    if (dup3(pipe->fd, fd, O_CLOEXEC) < 0)
        log_warn("cannot take over a pipe from the supervisor: %m");
    (void)fcntl(pipe->relay[0], F_SETPIPE_SZ, RAW_PIPE_BYTES);
    int left = 0;
    *position = *pipe->position & ~UNCOUNTED;
    if ((*pipe->position & UNCOUNTED) && ioctl(pipe->relay[0], FIONREAD, &left) == 0)
        *position += left;
    *pipe->position = *position;
    for (uint8_t dropped[16 << 10]; read(pipe->relay[0], dropped, sizeof dropped) > 0;)
        continue;
    return true;
}

void kept_pipe_unclaim(struct kept_pipe *pipe)
{
    pipe->is_claimed = false;
}

ssize_t kept_pipe_read(struct kept_pipe *pipe, int fd, void *to, size_t size)
{
    uint64_t position = atomic_fetch_or(pipe->position, UNCOUNTED);
    ssize_t count = splice(fd, NULL, pipe->relay[1], NULL, size, SPLICE_F_NONBLOCK);
    *pipe->position = count == 0 ? 0 : position + MAX(count, 0);
    return count > 0 ? read(pipe->relay[0], to, count) : count;
}
