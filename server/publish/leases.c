#include "publish/leases.h"

#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/log.h"
#include "base/memory.h"
#include "proto/publish_socket.h"

enum { RELEASES_PER_MESSAGE = WIRE_MOST_BYTES / sizeof(struct wire_release) };

struct leases {
    pthread_mutex_t lock; /* guards the rest. No other lock is taken under it */
    int wake_fd;          /* -1 once it is closed */
    int running;
    struct wire_release *ended;
    int ended_count, capacity;
};

struct lease {
    struct leases *leases;
    struct wire_release frame;
    struct blob *regions[WIRE_REGIONS];
    atomic_int references;
};

struct leases *leases_create(int wake_fd)
{
    struct leases *leases = NEW(struct leases);
    leases->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    leases->wake_fd = wake_fd;
    return leases;
}

static void unlock_or_free(struct leases *leases)
{
    bool is_unused = leases->wake_fd < 0 && leases->running == 0;
    pthread_mutex_unlock(&leases->lock);
    if (is_unused) {
        free(leases->ended);
        free(leases);
    }
}

void leases_close(struct leases *leases)
{
    if (!leases)
        return;
    pthread_mutex_lock(&leases->lock);
    leases->wake_fd = -1;
    unlock_or_free(leases);
}

int leases_count(struct leases *leases)
{
    pthread_mutex_lock(&leases->lock);
    int count = leases->running + leases->ended_count;
    pthread_mutex_unlock(&leases->lock);
    return count;
}

static void list_as_ended(struct leases *leases, struct wire_release frame)
{
    if (leases->ended_count == leases->capacity) {
        leases->capacity = MAX(2 * leases->capacity, 16);
        leases->ended = memory_resize(leases->ended, leases->capacity, sizeof *leases->ended);
    }
    leases->ended[leases->ended_count++] = frame;
    if (leases->ended_count == 1 && leases->wake_fd >= 0 && eventfd_write(leases->wake_fd, 1) != 0)
        log_warn("cannot wake the publishers' thread: %m");
}

static void unref(void *owner)
{
    struct lease *lease = owner;
    if (--lease->references > 0)
        return;
    for (int i = 0; i < WIRE_REGIONS; i++)
        blob_unref(lease->regions[i]);
    struct leases *leases = lease->leases;
    pthread_mutex_lock(&leases->lock);
    leases->running--;
    list_as_ended(leases, lease->frame);
    unlock_or_free(leases);
    free(lease);
}

void leases_begin(struct leases *leases, struct wire_release frame,
                  struct blob *regions[WIRE_REGIONS])
{
    pthread_mutex_lock(&leases->lock);
    leases->running++;
    pthread_mutex_unlock(&leases->lock);
    struct lease *lease = NEW(struct lease);
    *lease = (struct lease){leases, frame, .references = 1};
    for (int i = 0; i < WIRE_REGIONS; i++) {
        if (!(lease->regions[i] = regions[i]))
            continue;
        lease->references++;
        regions[i] = blob_wrap(regions[i]->data, regions[i]->size, unref, lease);
    }
    unref(lease);
}

bool leases_send_ended(struct leases *leases, int socket)
{
    pthread_mutex_lock(&leases->lock);
    int count;
    while ((count = MIN(leases->ended_count, RELEASES_PER_MESSAGE)) > 0 &&
           wire_send(socket, WIRE_RELEASE, 0, leases->ended, count * sizeof *leases->ended, -1)) {
        leases->ended_count -= count;
        memmove(leases->ended, leases->ended + count, leases->ended_count * sizeof *leases->ended);
    }
    pthread_mutex_unlock(&leases->lock);
    return count == 0;
}
