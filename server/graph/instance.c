#include "graph/instance.h"

#include <libdeflate.h>
#include <string.h>

#include "base/memory.h"
#include "graph/catalog.h"
#include "graph/journal.h"
#include "graph/watch.h"

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int int_at(const json_t *object, const char *key)
{
    return (int)MAX(MIN(json_integer_value(json_object_get(object, key)), INT32_MAX), INT32_MIN);
}

struct instance *instance_adopt(struct pass *pass)
{
    struct instance *instance = NEW(struct instance);
    instance->references = 1;
    instance->pass = pass;
    instance->stamps = json_object();
    return instance;
}

struct dependencies {
    json_t *of_stream, *of_instance;
};

static void depend_on(void *context, const char *path)
{
    struct dependencies *stamps = context;
    json_object_set_new_nocheck(stamps->of_instance, path,
                                json_copy(watch_add(stamps->of_stream, path)));
}

static int mix_in(const char *bytes, size_t size, void *key)
{
    *(uint32_t *)key = libdeflate_crc32(*(uint32_t *)key, bytes, size);
    return 0;
}

static uint32_t mix_json(uint32_t key, const json_t *json)
{
    json_dump_callback(json, mix_in, &key, JSON_ENCODE_ANY);
    return key;
}

/* A compiler or a decoder can crash too. */
static struct pass *open_pass(const struct pass_spec *spec, uint32_t key, struct error *error)
{
    struct pass *pass = journal_suspect(key, spec->path, error) ? catalog_open(spec, error) : NULL;
    journal_acquit();
    if (!pass && error->code == ERROR_UNAVAILABLE && !catalog_is_code(spec))
        error->code = ERROR_BUSY;
    return pass;
}

struct instance *instance_open(const json_t *spec, const struct pass_spec *base, json_t *stamps,
                               struct error *error)
{
    struct pass_spec full = *base;
    full.path = string_at(spec, "path");
    full.common = string_at(spec, "common");
    full.common_path = string_at(spec, "common_path");
    full.entry = json_object_get(spec, "entry");
    full.code = string_at(full.entry, "code");
    full.raw = string_at(full.entry, "raw");
    full.stride = int_at(full.entry, "stride");
    full.bits = int_at(full.entry, "bits");

    struct dependencies dependencies = {stamps, json_object()};
    full.watcher = (struct watcher){depend_on, &dependencies};
    if (!full.code && !full.raw && !catalog_is_built_in(full.path))
        watcher_add(full.watcher, full.path);
    uint32_t key = mix_json(mix_json(0, spec), dependencies.of_instance);
    struct pass *pass = open_pass(&full, key, error);
    struct instance *instance = pass ? instance_adopt(pass) : NULL;
    if (instance) {
        instance->spec = json_deep_copy(spec);
        json_object_update(instance->stamps, dependencies.of_instance);
        instance->key = catalog_is_code(&full) ? mix_json(key, instance->stamps) : 0;
    }
    json_decref(dependencies.of_instance);
    return instance;
}

bool instance_has_news(const struct instance *instance)
{
    struct pass *pass = instance->pass;
    return pass->ops->has_news && pass->ops->has_news(pass);
}

bool instance_read(struct instance *instance, const struct pass_run *run, struct error *error)
{
    struct frame *frame = instance->pass->ops->read(instance->pass, run, error);
    if (!frame)
        return false;
    frame_unref(instance->newest);
    instance->newest = frame;
    if (!instance->shows_stored)
        instance_show(instance, NULL);
    return true;
}

void instance_show(struct instance *instance, struct frame *stored)
{
    struct frame *frame = frame_ref(stored ? stored : instance->newest);
    instance->shows_stored = stored != NULL;
    instance->frame_version += frame != instance->frame;
    frame_unref(instance->frame);
    instance->frame = frame;
}

/* Whatever was queued before has ended, or else the process has. */
static bool clear_suspects(struct gpu *gpu, struct error *error)
{
    gpu_finish_gl(gpu);
    if (!gpu_wait(gpu, error)) {
        journal_abandon(error);
        return false;
    }
    journal_acquit();
    return true;
}

bool instance_run(struct instance *instance, const struct pass_run *run, struct error *error)
{
    if (!instance->key)
        return instance->pass->ops->run(instance->pass, run, error);
    /* On the CPU, waiting costs nothing. */
    bool runs_alone =
        gpu_info(run->gpu)->backend == BACKEND_CPU || journal_is_on_probation(instance->key);
    return (!runs_alone || clear_suspects(run->gpu, error)) &&
           journal_suspect(instance->key, string_at(instance->spec, "path"), error) &&
           instance->pass->ops->run(instance->pass, run, error) &&
           (!runs_alone || clear_suspects(run->gpu, error));
}

bool instance_is_current(const struct instance *instance, const json_t *spec, json_t *stamps)
{
    if (instance->is_outdated || !json_equal(instance->spec, spec))
        return false;
    const char *path;
    json_t *stamp;
    json_object_foreach (instance->stamps, path, stamp)
        if (!json_equal(stamp, watch_add(stamps, path)))
            return false;
    return true;
}

bool instance_poll(struct instance *instance)
{
    struct pass *pass = instance->pass;
    if (instance->is_outdated || !pass->ops->poll)
        return false;
    instance->is_outdated = pass->ops->poll(pass);
    return instance->is_outdated;
}

void instance_free_images(struct instance *instance)
{
    for (int i = 0; i < PASS_MAX_OUTPUTS; i++) {
        image_free(&instance->outputs[i]);
        image_free(&instance->previous[i]);
    }
}

void instance_trim(struct instance *instance)
{
    if (instance->pass->ops->trim)
        instance->pass->ops->trim(instance->pass);
}

struct instance *instance_ref(struct instance *instance)
{
    instance->references++;
    return instance;
}

void instance_unref(struct instance *instance)
{
    if (!instance || --instance->references > 0)
        return;
    instance_free_images(instance);
    frame_unref(instance->frame);
    frame_unref(instance->newest);
    stopwatch_release(&instance->stopwatch);
    pass_close(instance->pass);
    json_decref(instance->spec);
    json_decref(instance->stamps);
    free(instance);
}

int instance_find_output(const struct instance *instance, const char *name)
{
    const char *const *extras = instance->pass->extra_outputs;
    for (int i = 0; extras && extras[i]; i++)
        if (strcmp(extras[i], name) == 0)
            return i + 1;
    return name[0] ? -1 : 0;
}
