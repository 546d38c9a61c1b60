/* A user's running servers, as private files in ~/.local/state/farglass/servers. A cluster's nodes
 * share the home folder, so `farglass url` on the login node finds the servers of jobs there.
 *
 * A killed server cannot remove its file. So a running one touches it every minute, and a file that
 * has not been touched for three is ignored, as is one whose Slurm job has ended. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct registry_entry;

/* `url` may hold the token. `host` and `port` are where the server listens, and `socket` is its
 * --socket, or NULL. Returns NULL, having logged why, if the home folder cannot take the file. */
struct registry_entry *registry_add(const char *url, const char *host, int port,
                                    const char *socket);

/* Accepts NULL. */
void registry_remove(struct registry_entry *entry);

/* An array of {"url", "machine", "job", "tunnel", "pid"}, which the caller owns. "job" is Slurm's,
 * or is empty. Unless `socket` is NULL, it has only the servers that were given that --socket. */
json_t *registry_list(const char *socket);
