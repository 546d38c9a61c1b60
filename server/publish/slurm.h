/* What a server, and `farglass url`, learn from Slurm. */
#pragma once

#include <stdbool.h>

/* A descriptor that stands for the job step in which this process was started, or -1 outside one.
 * Only a Slurm that tracks processes with cgroups ends a server that has left its parent, so a
 * server watches its step itself. */
int slurm_open_step(void);

/* Accepts -1. */
bool slurm_step_has_ended(int step);

/* Whether Slurm says so, which it does for some minutes after the end. False where squeue is
 * missing, fails or takes over 3 s. */
bool slurm_job_has_ended(const char *job);
