/* A program may not reuse a frame's memory while anything in the server reads it. So the frame's
 * arrays hold a lease, and when the last of them has gone, on whichever thread, the frame is listed
 * here for the socket's thread to release. */
#pragma once

#include "base/blob.h"
#include "proto/publish_wire.h"

struct leases;

/* `wake_fd` is an eventfd, which is written to when a lease has ended. */
struct leases *leases_create(int wake_fd);

/* Wakes nobody from now on. Leases may outlast this. Accepts NULL. */
void leases_close(struct leases *leases);

/* How many have begun, and have not yet been taken by leases_send_ended(). */
int leases_count(struct leases *leases);

/* Replaces each of `regions` that is not NULL with the same bytes under a lease for that frame. If
 * they are all NULL, the lease ends at once. */
void leases_begin(struct leases *leases, struct wire_release frame,
                  struct blob *regions[WIRE_REGIONS]);

/* Sends a WIRE_RELEASE for those that have ended. False, with errno set, if some are left. */
bool leases_send_ended(struct leases *leases, int socket);
