#include "publish/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

/* Reads a number or a word from /proc/PID/status. It is left empty if that fails. */
static void read_status(int pid, const char *format, char value[32])
{
    char path[64], line[256];
    text_print(path, sizeof path, "/proc/%d/status", pid);
    FILE *status = fopen(path, "re");
    value[0] = '\0';
    while (status && !value[0] && fgets(line, sizeof line, status))
        sscanf(line, format, value);
    if (status)
        fclose(status);
}

/* A step's tasks are children of its slurmstepd, which ends with the last of them. The variable may
 * be stale, or from outside a container, so the parent's name is checked. */
int slurm_open_step(void)
{
    const char *task = getenv("SLURM_TASK_PID");
    if (!task)
        return -1;
    char parent[32], name[32], path[64];
    read_status(atoi(task), "PPid: %31s", parent);
    read_status(atoi(parent), "Name: %31s", name);
    text_print(path, sizeof path, "/proc/%s", parent);
    return strcmp(name, "slurmstepd") == 0 ? open(path, O_PATH | O_CLOEXEC) : -1;
}

/* A process's folder is empty once it has ended, even if another has taken its number. */
bool slurm_step_has_ended(int step)
{
    return step >= 0 && faccessat(step, "status", F_OK, 0) != 0 &&
           (errno == ENOENT || errno == ESRCH);
}

/* Clusters may share a home folder, so a job that this one does not know may still be running. */
bool slurm_job_has_ended(const char *job)
{
    if (!*job || job[strspn(job, "0123456789")])
        return false;
    char *command = text_format("timeout 3 squeue --noheader --jobs=%s --user=%u --format=%%A "
                                "--states=CG,CD,CA,F,TO,NF,PR,OOM,DL,PD 2>/dev/null",
                                job, geteuid());
    FILE *answer = popen(command, "re");
    free(command);
    if (!answer)
        return false;
    /* The number of an array's last job brings all the array's jobs. */
    bool has_ended = false;
    for (char number[32]; fscanf(answer, "%31s", number) == 1;)
        has_ended |= strcmp(number, job) == 0;
    pclose(answer);
    return has_ended;
}
