/* The memory that a publisher shares. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "publish/program_source.h"
#include "publish/session.h"

#define MOST_MEMORY_BYTES (UINT64_C(1) << 37)

struct mapping {
    void *data;
    size_t size;
};

static void unmap(void *owner)
{
    struct mapping *mapping = owner;
    if (munmap(mapping->data, mapping->size) != 0)
        log_warn("cannot unmap a publisher's memory: %m");
    free(mapping);
}

/* Without the seal, the publisher could cut the file short under a reader. */
static struct blob *map_host_memory(int fd, size_t size, struct error *error)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) != 0 ||
        (size_t)status.st_size < size) {
        error_set(error, ERROR_BAD_REQUEST,
                  "host memory must be a memfd of the stated size, sealed against shrinking");
        return NULL;
    }
    void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED) {
        error_set(error, ERROR_OUT_OF_MEMORY, "cannot map %zu bytes: %m", size);
        return NULL;
    }
    struct mapping *mapping = NEW(struct mapping);
    *mapping = (struct mapping){data, size};
    return blob_wrap(data, size, unmap, mapping);
}

bool session_take_memory(struct session *session, const struct wire_message *message,
                         struct error *error)
{
    const struct wire_memory *offer = &message->memory;
    if (message->header.argument >= WIRE_MOST_MEMORIES)
        return FAIL(error, ERROR_LIMIT, "there are only %d memories", WIRE_MOST_MEMORIES);
    if (message->size < sizeof *offer || (offer->size && message->fd < 0))
        return FAIL(error, ERROR_BAD_REQUEST, "memory needs a size and a descriptor");
    if (offer->size > MOST_MEMORY_BYTES)
        return FAIL(error, ERROR_LIMIT, "a memory has at most %" PRIu64 " bytes, not %" PRIu64,
                    MOST_MEMORY_BYTES, offer->size);
    struct mapped_memory *memory = &session->memories[message->header.argument];
    blob_unref(memory->bytes);
    *memory = (struct mapped_memory){.is_on_gpu = offer->size && offer->is_on_gpu};
    if (!offer->size)
        return true;
    struct gpu *gpu = engine_gpu(session->options->engine);
    memory->bytes = memory->is_on_gpu ? gpu_import(gpu, message->fd, offer->size, error)
                                      : map_host_memory(message->fd, offer->size, error);
    if (memory->bytes || !memory->is_on_gpu)
        return memory->bytes;
    log_warn("%s: frames go through host memory: %s", stream_name(session->stream), error->message);
    return true;
}

static bool find_region(const struct session *session, struct published_frame *published,
                        enum wire_region_index index, struct error *error)
{
    const struct wire_region *region = &published->wire.regions[index];
    if (!region->bytes)
        return true;
    const struct mapped_memory *memory =
        region->memory < WIRE_MOST_MEMORIES ? &session->memories[region->memory] : NULL;
    if (!memory || (!memory->bytes && !memory->is_on_gpu))
        return FAIL(error, ERROR_BAD_REQUEST, "there is no memory %" PRIu64, region->memory);
    if (memory->is_on_gpu && index != WIRE_BY_GPU)
        return FAIL(error, ERROR_BAD_REQUEST, "only a frame's first region may be on a GPU");
    published->is_on_gpu |= memory->is_on_gpu;
    if (!memory->bytes)
        return true;
    if (region->offset > memory->bytes->size ||
        region->bytes > memory->bytes->size - region->offset)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the frame has %" PRIu64 " bytes from %" PRIu64 " on, and its memory %zu",
                    region->bytes, region->offset, memory->bytes->size);
    published->regions[index] = blob_slice(memory->bytes, region->offset, region->bytes);
    return true;
}

bool session_find_regions(const struct session *session, struct published_frame *published,
                          struct error *error)
{
    return find_region(session, published, WIRE_BY_GPU, error) &&
           find_region(session, published, WIRE_BY_CPU, error);
}

struct download {
    struct gpu *gpu;
    struct composition *composition;
    bool ok;
    struct error error;
};

/* On the render thread. Frames keep their items, which still lie on the GPU. */
static void download(void *context)
{
    struct download *job = context;
    job->ok = true;
    for (int i = 0; job->ok && i < job->composition->count; i++) {
        struct published_frame *member = &job->composition->members[i];
        if (!member->is_on_gpu)
            continue;
        struct blob *copy = gpu_download(job->gpu, member->regions[WIRE_BY_GPU], &job->error);
        job->ok = copy && gpu_wait(job->gpu, &job->error);
        blob_unref(member->regions[WIRE_BY_GPU]);
        member->regions[WIRE_BY_GPU] = copy;
    }
}

static struct blob *pack_on_host(struct session *session, struct error *error)
{
    struct download job = {engine_gpu(session->options->engine), &session->composition, .ok = true,
                           .error = {ERROR_UNAVAILABLE, "the server is stopping"}};
    for (int i = 0; i < session->composition.count; i++)
        job.ok &= !session->composition.members[i].is_on_gpu;
    if (!job.ok)
        engine_call(session->options->engine, download, &job);
    *error = job.error;
    return job.ok ? composition_pack(&session->composition, error) : NULL;
}

void session_keep_last_frame(struct session *session)
{
    if (!session->has_shown)
        return;
    struct error error;
    struct blob *packed = pack_on_host(session, &error);
    struct blob *kept = packed ? run_keep_frame(session->stream, packed) : NULL;
    struct frame *frame = packed ? composition_unpack(kept ? kept : packed, &error) : NULL;
    blob_unref(kept);
    blob_unref(packed);
    if (frame)
        program_source_offer(run_source(session->stream), frame); /* run_end() has it read */
    else
        log_warn("%s: its last frame stays in the program's memory: %s",
                 stream_name(session->stream), error.message);
}
