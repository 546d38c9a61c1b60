#include "cli/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/secret.h"
#include "proto/publish_socket.h"

/* The file's bytes. A token that the user gave is empty here. */
struct kept_tokens {
    char control[SECRET_LENGTH + 1], view[SECRET_LENGTH + 1];
};

/* In the private folder of the publishers' socket. NULL, with errno set, if there is none. */
static char *find_path(int port)
{
    char socket[PATH_MAX], name[128];
    struct utsname system;
    if (!wire_default_path(socket) || uname(&system) != 0)
        return NULL;
    text_print(name, sizeof name, "%s-%d.tokens", system.nodename, port);
    return path_beside(socket, name);
}

static bool is_recent(const struct stat *status)
{
    return llabs(time(NULL) - status->st_mtime) <= TOKENS_KEPT_SECONDS;
}

static bool is_recent_and_private(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 0077) &&
           is_recent(&status);
}

static struct kept_tokens recall(const char *path)
{
    struct kept_tokens kept;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool ok = fd >= 0 && is_recent_and_private(fd) && read(fd, &kept, sizeof kept) == sizeof kept;
    if (fd >= 0)
        close(fd);
    return ok ? kept : (struct kept_tokens){0};
}

/* Those of all ports, since a server that picks any would leave a file behind each time. */
static void remove_expired(const char *path)
{
    char *pattern = text_format("%.*s-*.tokens", (int)(strrchr(path, '-') - path), path);
    glob_t found;
    struct stat status;
    bool has_any = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
    for (size_t i = 0; has_any && i < found.gl_pathc; i++)
        if (lstat(found.gl_pathv[i], &status) == 0 && !is_recent(&status) &&
            unlink(found.gl_pathv[i]) != 0)
            log_debug("cannot remove %s: %m", found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
}

static bool keep(const char *path, const struct kept_tokens *kept)
{
    if (!path || (unlink(path) != 0 && errno != ENOENT))
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool is_written = write(fd, kept, sizeof *kept) == sizeof *kept;
    return close(fd) == 0 && is_written;
}

/* Leaves in `kept` the token if it is a generated one, and otherwise nothing. */
static bool settle_one(char *token, char kept[SECRET_LENGTH + 1], struct error *error)
{
    if (token[0]) {
        memset(kept, 0, SECRET_LENGTH + 1);
        return true;
    }
    if (strnlen(kept, SECRET_LENGTH + 1) != SECRET_LENGTH && !secret_make(kept, error))
        return false;
    strcpy(token, kept);
    return true;
}

bool tokens_settle(struct options *options, int port, struct error *error)
{
    if (options->has_no_auth)
        return true;
    options->server.token = options->token;
    options->server.view_token = options->view_token;
    char *path = find_path(port);
    if (path)
        remove_expired(path);
    bool is_same_port = path && options->server.port != 0; /* port 0 gives one by chance */
    struct kept_tokens kept = is_same_port ? recall(path) : (struct kept_tokens){0};
    bool ok = settle_one(options->token, kept.control, error) &&
              settle_one(options->view_token, kept.view, error) &&
              (strcmp(options->token, options->view_token) != 0 ||
               FAIL(error, ERROR_BAD_REQUEST, "the view token must differ from the token"));
    if (ok && !keep(path, &kept) && (kept.control[0] || kept.view[0]))
        log_info("a restart will bring new tokens, since they cannot be kept in %s: %m",
                 path ? path : "a private folder; set XDG_RUNTIME_DIR");
    free(path);
    return ok;
}

void tokens_renew(int port)
{
    char *path = find_path(port);
    if (path && utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) != 0)
        log_debug("cannot renew %s: %m", path);
    free(path);
}
