/* The process's threads for CPU work. They start on first use, and sleep when there is none. */
#pragma once

/* How many cores this process may use. */
int workers_count(void);

/* Splits 0..count into ranges, runs them on all cores and returns when all are done. The caller
 * works too, so this may be called from any thread, a worker included. */
void workers_split(int count, void (*run)(void *context, int first, int end), void *context);

/* Runs a job later. Callers bound the queue, by posting again only when their job has finished. */
void workers_post(void (*run)(void *context), void *context);

/* Waits until every posted job has finished. */
void workers_drain(void);
