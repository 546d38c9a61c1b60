/* Finding, reaching and talking on the publishing socket, for both of its ends. Failures return -1
 * or false, with errno set. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "publish_wire.h"

/* This user's socket on this host, and in this Slurm job. Makes its folder, and fails with EACCES
 * if that is not private. `path` is filled either way. */
bool wire_default_path(char path[PATH_MAX]);

/* Both return a non-blocking descriptor. A path may be longer than a socket address can hold. */
int wire_connect(const char *path);
int wire_bind(const char *path);

/* Opens the file `path` + `suffix` for writing, making it private if it is new. */
int wire_open_beside(const char *path, const char *suffix);

enum { WIRE_TUNNEL_SIZE = 512 };

/* The `ssh -L` command that reaches a server which listens at `host` on this machine. */
void wire_describe_tunnel(char command[WIRE_TUNNEL_SIZE], const char *host, int port);

/* Never waits, and never raises SIGPIPE. `fd` is a descriptor to pass, or -1. */
bool wire_send(int socket, enum wire_type type, uint32_t argument, const void *body, size_t size,
               int fd);

enum wire_outcome { WIRE_GOT_ONE, WIRE_NOT_YET, WIRE_CLOSED, WIRE_MALFORMED };

/* Never waits. The caller closes the message's descriptor. */
enum wire_outcome wire_receive(int socket, struct wire_message *message);
