#include "cli/supervisor.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "graph/journal.h"

#define TICK (250 * MILLISECOND)
#define TIME_TO_STOP (1500 * MILLISECOND)
#define STEADY_LIFE (10 * SECOND)

/* In a row, of children that lived no steady life, with no pass to blame. */
enum { MOST_EARLY_DEATHS = 8 };

struct supervisor {
    const struct supervision *supervision;
    sigset_t signals, old_mask;
    pid_t child;
    int status; /* as waitpid() gives it */
};

enum ending { ENDED, STOPPED, HUNG };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
static struct sigaction old_actions[NSIG];

/* A signal that another process sends is no pass's fault. */
static void note_fatal_signal(int number, siginfo_t *info, UNUSED void *context)
{
    bool was_sent = info->si_code <= 0;
    if (was_sent && info->si_pid != getpid())
        journal_note_kill();
    else
        journal_note_crash();
    sigaction(number, &old_actions[number], NULL);
    if (was_sent)
        raise(number); /* a real fault comes again by itself */
}

static int run_child(struct supervisor *supervisor, pid_t parent, bool is_restart)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return EXIT_FAILURE;
    struct sigaction action = {.sa_sigaction = note_fatal_signal, .sa_flags = SA_SIGINFO};
    for (int i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &old_actions[fatal_signals[i]]);
    sigprocmask(SIG_SETMASK, &supervisor->old_mask, NULL);
    return supervisor->supervision->run(supervisor->supervision->context, is_restart);
}

static bool has_ended(struct supervisor *supervisor)
{
    return waitpid(supervisor->child, &supervisor->status, WNOHANG) == supervisor->child;
}

/* Returns whether a stop was asked for. */
static bool sleep_a_tick(struct supervisor *supervisor)
{
    int number = sigtimedwait(&supervisor->signals, NULL, &(struct timespec){0, TICK * 1000});
    return number == SIGINT || number == SIGTERM;
}

/* A child that is still writing a recording is waited for, until a second stop is asked for. */
static void end_child(struct supervisor *supervisor, int64_t patience)
{
    kill(supervisor->child, SIGTERM);
    for (int64_t deadline = clock_now() + patience; clock_now() + TICK <= deadline;) {
        sleep_a_tick(supervisor);
        if (has_ended(supervisor))
            return;
    }
    while (journal_is_saving() && !sleep_a_tick(supervisor))
        if (has_ended(supervisor))
            return;
    kill(supervisor->child, SIGKILL);
    waitpid(supervisor->child, &supervisor->status, 0);
}

/* Counts ticks and not the clock, so that a job that was suspended does not seem to hang. */
static enum ending watch_child(struct supervisor *supervisor)
{
    int64_t timeout = supervisor->supervision->hang_timeout, last_start = 0, stuck_for = 0;
    while (!sleep_a_tick(supervisor)) {
        if (has_ended(supervisor))
            return ENDED;
        int64_t start = journal_turn_start();
        stuck_for = start && start == last_start ? stuck_for + TICK : 0;
        last_start = start;
        if (timeout && stuck_for >= timeout) {
            kill(supervisor->child, SIGKILL);
            waitpid(supervisor->child, &supervisor->status, 0);
            return HUNG;
        }
    }
    end_child(supervisor, TIME_TO_STOP);
    return STOPPED;
}

/* Logs how the child died, and returns whether a pass was switched off for it. */
static bool hold_inquest(struct supervisor *supervisor, enum ending ending)
{
    char cause[JOURNAL_TEXT_SIZE];
    const char *fault = journal_fault();
    int number = WTERMSIG(supervisor->status);
    if (ending == HUNG)
        text_print(cause, sizeof cause, "did not finish a frame within %g s (--hang-timeout)",
                   (double)supervisor->supervision->hang_timeout / SECOND);
    else if (fault)
        text_print(cause, sizeof cause, "made the GPU fault (%s)", fault);
    else
        text_print(cause, sizeof cause, "%s (%s)", number == SIGKILL ? "was killed" : "crashed",
                   strsignal(number));
    if (ending == ENDED && number == SIGKILL)
        journal_note_kill();
    const char *culprit = journal_blame(cause);
    log_error("%s %s%s", culprit ? culprit : "the renderer", cause,
              supervisor->supervision->restarts ? "; restarting" : "");
    return culprit;
}

static bool was_asked_to_stop(const struct supervisor *supervisor, enum ending ending)
{
    int number = WIFSIGNALED(supervisor->status) ? WTERMSIG(supervisor->status) : 0;
    return ending == STOPPED || number == SIGINT || number == SIGTERM;
}

static int run_children(struct supervisor *supervisor)
{
    pid_t parent = getpid();
    for (int starts = 0, early_deaths = 0; early_deaths < MOST_EARLY_DEATHS; starts++) {
        int64_t started_at = clock_now();
        supervisor->child = fork();
        if (supervisor->child == 0)
            return run_child(supervisor, parent, starts > 0);
        if (supervisor->child < 0) {
            log_error("cannot start a process: %m");
            return EXIT_FAILURE;
        }
        enum ending ending = watch_child(supervisor);
        if (WIFEXITED(supervisor->status) && !journal_fault())
            return WEXITSTATUS(supervisor->status);
        if (was_asked_to_stop(supervisor, ending))
            return EXIT_SUCCESS;
        bool is_explained = hold_inquest(supervisor, ending);
        if (!supervisor->supervision->restarts)
            return EXIT_FAILURE;
        bool was_steady = clock_now() - started_at >= STEADY_LIFE;
        early_deaths = is_explained || was_steady ? 0 : early_deaths + 1;
        if (early_deaths > 1 && sleep_a_tick(supervisor))
            return EXIT_SUCCESS;
    }
    log_error("giving up after %d crashes in a row; try farglass doctor", MOST_EARLY_DEATHS);
    return EXIT_FAILURE;
}

int supervise(const struct supervision *supervision)
{
    struct error error;
    struct supervisor supervisor = {.supervision = supervision};
    if (!journal_open(supervision->max_streams, &error)) {
        log_failure(&error);
        return EXIT_FAILURE;
    }
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    sigemptyset(&supervisor.signals);
    sigaddset(&supervisor.signals, SIGCHLD);
    sigaddset(&supervisor.signals, SIGINT);
    sigaddset(&supervisor.signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &supervisor.signals, &supervisor.old_mask);
    return run_children(&supervisor);
}
