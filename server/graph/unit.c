#include "graph/unit.h"

#include <libdeflate.h>
#include <string.h>

#include "base/memory.h"
#include "graph/catalog.h"
#include "graph/journal.h"
#include "graph/watch.h"
#include "sources/source.h"

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int int_at(const json_t *object, const char *key)
{
    return (int)MAX(MIN(json_integer_value(json_object_get(object, key)), INT32_MAX), INT32_MIN);
}

struct unit *unit_adopt(struct pass *pass)
{
    struct unit *unit = NEW(struct unit);
    unit->references = 1;
    unit->pass = pass;
    unit->stamps = json_object();
    unit->adapter = catalog_adapter(&pass->expected);
    return unit;
}

struct dependencies {
    json_t *of_stream, *of_unit;
};

static void depend_on(void *context, const char *path)
{
    struct dependencies *stamps = context;
    json_object_set_new_nocheck(stamps->of_unit, path,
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
    return pass;
}

struct unit *unit_open(const json_t *spec, const struct pass_spec *base, json_t *stamps,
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
    full.decode_image = source_decode;

    struct dependencies dependencies = {stamps, json_object()};
    full.watcher = (struct watcher){depend_on, &dependencies};
    if (!full.code && !full.raw && !catalog_is_built_in(full.path))
        watcher_add(full.watcher, full.path);
    uint32_t key = mix_json(mix_json(0, spec), dependencies.of_unit);
    struct pass *pass = open_pass(&full, key, error);
    struct unit *unit = pass ? unit_adopt(pass) : NULL;
    if (unit) {
        unit->spec = json_deep_copy(spec);
        json_object_update(unit->stamps, dependencies.of_unit);
        unit->key = catalog_is_code(&full) ? mix_json(key, unit->stamps) : 0;
    }
    json_decref(dependencies.of_unit);
    return unit;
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

bool unit_run(struct unit *unit, const struct pass_run *run, struct error *error)
{
    if (!unit->key)
        return unit->pass->ops->run(unit->pass, run, error);
    /* On the CPU, waiting costs nothing. */
    bool runs_alone =
        gpu_info(run->gpu)->backend == BACKEND_CPU || journal_is_on_probation(unit->key);
    return (!runs_alone || clear_suspects(run->gpu, error)) &&
           journal_suspect(unit->key, string_at(unit->spec, "path"), error) &&
           unit->pass->ops->run(unit->pass, run, error) &&
           (!runs_alone || clear_suspects(run->gpu, error));
}

bool unit_is_current(const struct unit *unit, const json_t *spec, json_t *stamps)
{
    if (!json_equal(unit->spec, spec))
        return false;
    const char *path;
    json_t *stamp;
    json_object_foreach (unit->stamps, path, stamp)
        if (!json_equal(stamp, watch_add(stamps, path)))
            return false;
    return true;
}

struct unit *unit_ref(struct unit *unit)
{
    unit->references++;
    return unit;
}

void unit_unref(struct unit *unit)
{
    if (!unit || --unit->references > 0)
        return;
    for (int i = 0; i < PASS_MAX_OUTPUTS; i++) {
        image_free(&unit->outputs[i]);
        image_free(&unit->previous[i]);
    }
    stopwatch_release(&unit->stopwatch);
    pass_close(unit->pass);
    json_decref(unit->spec);
    json_decref(unit->stamps);
    free(unit);
}

int unit_find_output(const struct unit *unit, const char *name)
{
    const char *const *extras = unit->pass->extra_outputs;
    for (int i = 0; extras && extras[i]; i++)
        if (strcmp(extras[i], name) == 0)
            return i + 1;
    return name[0] ? -1 : 0;
}
