/* Starts a server for a program that found none. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../spawn_files.h"
#include "stream.h"

enum { START_LIMIT_MS = 60000, LOG_EXCERPT = 1024 };

#define IDLE_SECONDS "1800"

static bool is_listening(const char *path)
{
    int fd = wire_connect(path);
    if (fd >= 0)
        close(fd);
    return fd >= 0 || errno == EAGAIN;
}

/* The one that came with this library, or else whichever is on the PATH. */
static void find_program(char program[PATH_MAX])
{
    static const char *const places[] = {"farglass", "../bin/farglass", "../../bin/farglass"};
    Dl_info self;
    const char *slash = dladdr(places, &self) ? strrchr(self.dli_fname, '/') : NULL;
    for (int i = 0; slash && i < COUNT_OF(places); i++) {
        snprintf(program, PATH_MAX, "%.*s/%s", (int)(slash - self.dli_fname), self.dli_fname,
                 places[i]);
        if (access(program, X_OK) == 0)
            return;
    }
    snprintf(program, PATH_MAX, "farglass");
}

/* The shell exits at once, which leaves the server to init: the program never has a child to reap,
 * and a Ctrl-C in its terminal does not reach the server. Returns an errno. */
static int spawn(const char *path, int output, int log)
{
    char program[PATH_MAX];
    find_program(program);
    char *script = "\"$@\" --idle-exit \"${FARGLASS_IDLE_EXIT:-" IDLE_SECONDS "}\" &";
    char *arguments[] = {"sh", "-c", script, "sh", program, "--socket", (char *)path, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t shell;
    int failure = spawn_files_close_others(&files);
    if (!failure)
        failure = posix_spawn(&shell, "/bin/sh", &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (!failure)
        TEMP_FAILURE_RETRY(waitpid(shell, NULL, 0));
    return failure;
}

/* The server prints its address once it listens. The pipe ends if it fails. */
static int start(const char *path, int log)
{
    int ends[2];
    if (ftruncate(log, 0) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return fail(FARGLASS_ERROR_SERVER, "cannot start a server: %m");
    int failure = spawn(path, ends[1], log);
    close(ends[1]);
    if (!failure)
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, START_LIMIT_MS));
    close(ends[0]);
    if (failure)
        return fail(FARGLASS_ERROR_SERVER, "cannot start a server: %s", strerror(failure));
    if (is_listening(path))
        return FARGLASS_OK;
    char excerpt[LOG_EXCERPT];
    ssize_t length = pread(log, excerpt, sizeof excerpt, 0);
    return fail(FARGLASS_ERROR_SERVER, "the server did not start. %s.log says:\n%.*s", path,
                length > 0 ? (int)length : 0, excerpt);
}

/* Under Slurm, the file that starters take turns on names the task that started the server. */
static int start_and_sign(const char *path, int log, int turn)
{
    if (ftruncate(turn, 0) != 0)
        return fail(FARGLASS_ERROR_SERVER, "cannot start a server: %m");
    int status = start(path, log);
    const char *task = getenv("SLURM_TASK_PID");
    if (status == FARGLASS_OK && task && write(turn, task, strlen(task)) < 0)
        say("the server will not be replaced when this job step ends: %m");
    return status;
}

int server_ensure(const char *path)
{
    if (is_listening(path))
        return FARGLASS_OK;
    int turn = wire_open_beside(path, ".start");
    int log = turn >= 0 ? wire_open_beside(path, ".log") : -1;
    int status = FARGLASS_OK;
    if (log < 0 || TEMP_FAILURE_RETRY(flock(turn, LOCK_EX)) != 0)
        status = fail(FARGLASS_ERROR_SERVER, "cannot start a server on %s: %m", path);
    else if (!is_listening(path))
        status = start_and_sign(path, log, turn);
    if (log >= 0)
        close(log);
    if (turn >= 0)
        close(turn);
    return status;
}

void server_replace_after_step(const char *path)
{
    char turn[PATH_MAX + 16], text[16] = "";
    snprintf(turn, sizeof turn, "%s.start", path);
    int fd = open(turn, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    pid_t task = read(fd, text, sizeof text - 1) > 0 ? atoi(text) : 0;
    close(fd);
    if (task > 0 && kill(task, 0) != 0 && errno == ESRCH && server_ensure(path) != FARGLASS_OK)
        say("%s", farglass_error());
}
