#include "publish/registry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "proto/publish_socket.h"
#include "publish/slurm.h"

enum { TOUCH_SECONDS = 60, STALE_SECONDS = 3 * TOUCH_SECONDS, FORGOTTEN_SECONDS = 24 * 3600 };

struct registry_entry {
    char *path;
    pthread_t thread; /* of its own, since a network file system may stall it */
    sem_t is_removed;
};

static char *find_folder(void)
{
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(geteuid());
    return text_format("%s/.local/state/farglass/servers", user ? user->pw_dir : home ? home : "");
}

/* Makes those that lead to `path`, which it changes only meanwhile. open() reports any failure. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0700) != 0 && errno != EEXIST)
            log_debug("cannot make %s: %m", path);
    }
}

static struct utsname this_machine(void)
{
    struct utsname system = {0};
    uname(&system);
    return system;
}

static json_t *describe(const char *url, const char *host, int port, const char *socket)
{
    const char *job = getenv("SLURM_JOB_ID");
    char tunnel[WIRE_TUNNEL_SIZE];
    wire_describe_tunnel(tunnel, host, port);
    return json_pack("{ss ss ss ss so* si}", "url", url, "machine", this_machine().nodename, "job",
                     job ? job : "", "tunnel", tunnel, "socket", json_string(socket), "pid",
                     getpid());
}

static bool write_privately(char *path, const json_t *record, struct error *error)
{
    make_folders(path);
    /* A file that is there already may have another mode, or be a link. */
    if (unlink(path) != 0 && errno != ENOENT)
        return FAIL(error, ERROR_SYSTEM, "cannot replace %s: %m", path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot make %s: %m", path);
    /* Some file systems, such as a mounted bucket, give every file the same mode. */
    struct stat status;
    bool ok = fstat(fd, &status) == 0 && !(status.st_mode & 0077);
    if (!ok)
        error_set(error, ERROR_SYSTEM, "%s cannot be made private", path);
    else if (json_dumpfd(record, fd, 0) != 0 || fsync(fd) != 0)
        ok = FAIL(error, ERROR_SYSTEM, "cannot write %s: %m", path);
    close(fd);
    if (!ok)
        unlink(path);
    return ok;
}

static void *keep_fresh(void *context)
{
    struct registry_entry *entry = context;
    for (;;) {
        struct timespec until = {time(NULL) + TOUCH_SECONDS};
        if (sem_timedwait(&entry->is_removed, &until) == 0)
            return NULL;
        if (utimensat(AT_FDCWD, entry->path, NULL, 0) != 0)
            log_debug("cannot touch %s: %m", entry->path);
    }
}

static bool start_touching(struct registry_entry *entry, struct error *error)
{
    sem_init(&entry->is_removed, 0, 0);
    int failure = pthread_create(&entry->thread, NULL, keep_fresh, entry);
    return !failure || FAIL(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
}

struct registry_entry *registry_add(const char *url, const char *host, int port, const char *socket)
{
    struct error error;
    char *folder = find_folder();
    json_t *record = describe(url, host, port, socket);
    struct registry_entry *entry = NEW(struct registry_entry);
    entry->path = text_format("%s/%s-%d.json", folder, this_machine().nodename, port);
    bool ok = write_privately(entry->path, record, &error) && start_touching(entry, &error);
    json_decref(record);
    free(folder);
    if (ok)
        return entry;
    /* A container or a service often has no home to write to, and needs none. */
    log_write(getenv("SLURM_JOB_ID") ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG,
              "farglass url will not find this server from other machines: %s", error.message);
    free(entry->path);
    free(entry);
    return NULL;
}

void registry_remove(struct registry_entry *entry)
{
    if (!entry)
        return;
    sem_post(&entry->is_removed);
    pthread_join(entry->thread, NULL);
    if (unlink(entry->path) != 0 && errno != ENOENT)
        log_warn("cannot remove %s: %m", entry->path);
    free(entry->path);
    free(entry);
}

static bool is_running(json_t *record)
{
    const char *url, *machine, *job, *tunnel;
    int pid;
    if (json_unpack(record, "{ss ss ss ss si}", "url", &url, "machine", &machine, "job", &job,
                    "tunnel", &tunnel, "pid", &pid) != 0)
        return false;
    bool is_here = strcmp(machine, this_machine().nodename) == 0;
    return is_here ? kill(pid, 0) == 0 : !slurm_job_has_ended(job);
}

/* NULL unless its server seems to be running. */
static json_t *read_record(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return NULL;
    time_t age = time(NULL) - status.st_mtime;
    if (age > FORGOTTEN_SECONDS && unlink(path) != 0)
        log_debug("cannot remove %s: %m", path);
    json_t *record = age > STALE_SECONDS ? NULL : json_load_file(path, 0, NULL);
    if (is_running(record))
        return record;
    json_decref(record);
    return NULL;
}

json_t *registry_list(const char *socket)
{
    char *folder = find_folder();
    json_t *records = json_array();
    DIR *files = opendir(folder);
    for (struct dirent *file; files && (file = readdir(files));) {
        char *path = text_format("%s/%s", folder, file->d_name);
        json_t *record = read_record(path);
        const char *its_socket = json_string_value(json_object_get(record, "socket"));
        if (record && (!socket || (its_socket && strcmp(socket, its_socket) == 0)))
            json_array_append(records, record);
        json_decref(record);
        free(path);
    }
    if (files)
        closedir(files);
    free(folder);
    return records;
}
