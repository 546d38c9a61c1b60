#include "publish_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

/* A batch job often inherits an XDG_RUNTIME_DIR that its node does not have. */
static const char *runtime_folder(void)
{
    const char *choices[] = {getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR")};
    for (int i = 0; i < 2; i++)
        if (choices[i] && choices[i][0] == '/' && access(choices[i], W_OK | X_OK) == 0)
            return choices[i];
    return "/tmp";
}

bool wire_default_path(char path[PATH_MAX])
{
    char folder[PATH_MAX / 2];
    snprintf(folder, sizeof folder, "%s/farglass-%u", runtime_folder(), geteuid());
    struct utsname system = {0};
    uname(&system);
    const char *job = getenv("SLURM_JOB_ID");
    snprintf(path, PATH_MAX, "%s/%.40s%s%.20s.sock", folder, system.nodename, job ? "-" : "",
             job ? job : "");
    struct stat status;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        return false;
    errno = EACCES;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 0022);
}

static void close_quietly(int fd)
{
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
}

/* A long path goes by way of a descriptor of its folder, which the caller closes. */
static bool find_address(const char *path, struct sockaddr_un *address, int *folder)
{
    const int room = sizeof address->sun_path;
    const char *name = strrchr(path, '/');
    if (snprintf(address->sun_path, room, "%s", path) < room)
        return true;
    if (name) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s/", (int)(name - path), path);
        *folder = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (*folder < 0)
            return false;
    }
    errno = ENAMETOOLONG;
    return name && snprintf(address->sun_path, room, "/proc/self/fd/%d%s", *folder, name) < room;
}

static int open_socket(const char *path, bool is_server)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct sockaddr *any = (const struct sockaddr *)&address;
    int folder = -1, fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool ok = fd >= 0 && find_address(path, &address, &folder) &&
              (is_server ? bind(fd, any, sizeof address) : connect(fd, any, sizeof address)) == 0;
    close_quietly(folder);
    if (!ok)
        close_quietly(fd);
    return ok ? fd : -1;
}

int wire_connect(const char *path)
{
    return open_socket(path, false);
}

int wire_bind(const char *path)
{
    return open_socket(path, true);
}

int wire_open_beside(const char *path, const char *suffix)
{
    char beside[PATH_MAX + 16];
    snprintf(beside, sizeof beside, "%s%s", path, suffix);
    return open(beside, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

void wire_describe_tunnel(char command[WIRE_TUNNEL_SIZE], const char *host, int port)
{
    const char *user = getenv("USER");
    if (strcmp(host, "0.0.0.0") == 0 || strchr(host, ':'))
        host = "localhost";
    struct utsname system = {0};
    uname(&system);
    snprintf(command, WIRE_TUNNEL_SIZE, "ssh -L %d:%s:%d %s%s%s", port, host, port,
             user ? user : "", user ? "@" : "", system.nodename);
}

bool wire_send(int socket, enum wire_type type, uint32_t argument, const void *body, size_t size,
               int fd)
{
    struct wire_header header = {type, argument};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)body, size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    union descriptor_space space = {.bytes = {0}};
    if (fd >= 0) {
        space.header.cmsg_len = CMSG_LEN(sizeof fd);
        space.header.cmsg_level = SOL_SOCKET;
        space.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&space.header), &fd, sizeof fd);
        message.msg_control = &space;
        message.msg_controllen = sizeof space;
    }
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

enum wire_outcome wire_receive(int socket, struct wire_message *message)
{
    const ssize_t header_size = sizeof message->header;
    struct iovec part = {message, header_size + WIRE_MOST_BYTES};
    union descriptor_space space;
    struct msghdr packet = {.msg_iov = &part,
                            .msg_iovlen = 1,
                            .msg_control = &space,
                            .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t size = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    /* A peer that left with messages unread is reported first, and its last words after that. */
    if (size < 0 && errno == ECONNRESET)
        size = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    message->fd = -1;
    if (size < 0)
        return errno == EAGAIN || errno == EINTR ? WIRE_NOT_YET : WIRE_CLOSED;
    if (packet.msg_controllen >= CMSG_LEN(sizeof(int)) && space.header.cmsg_type == SCM_RIGHTS)
        memcpy(&message->fd, CMSG_DATA(&space.header), sizeof(int));
    if (size < header_size || packet.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) {
        close_quietly(message->fd);
        message->fd = -1;
        return size == 0 ? WIRE_CLOSED : WIRE_MALFORMED;
    }
    message->size = (uint32_t)(size - header_size);
    message->text[message->size] = 0;
    return WIRE_GOT_ONE;
}
