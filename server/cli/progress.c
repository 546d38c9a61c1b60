#include "cli/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

enum { BAR_WIDTH = 30 };

static atomic_bool is_interrupted;

static void note_interruption(UNUSED int number)
{
    is_interrupted = true;
}

struct progress progress_start(int total)
{
    struct sigaction action = {.sa_handler = note_interruption};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return (struct progress){total, clock_now()};
}

bool progress_is_interrupted(void)
{
    return is_interrupted;
}

void progress_show(struct progress *progress, int done)
{
    int total = progress->total;
    int64_t now = clock_now();
    if (total == 1 || (done != total && now < progress->next_at) || !isatty(STDERR_FILENO))
        return;
    progress->next_at = now + SECOND / 10;
    progress->has_open_line = true;
    double rate = (double)done * SECOND / (double)(now - progress->started_at);
    if (total == 0) {
        fprintf(stderr, "\033[K%d frames, %.0f fps\r", done, rate);
        return;
    }
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = (int64_t)i * total < (int64_t)done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\033[K[%s] %d/%d frames, %.0f fps, %.0f s left\r", bar, done, total, rate,
            (total - done) / rate);
}

void progress_end(struct progress *progress)
{
    if (progress->has_open_line)
        fputc('\n', stderr);
    progress->has_open_line = false;
}
