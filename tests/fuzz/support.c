#include "support.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "graph/scene.h"
#include "graph/watch.h"

static const char *offered_path = "", *offered_text;

void fuzz_offer(const char *path, const char *text)
{
    offered_path = path;
    offered_text = text;
}

static bool is_offered(const char *path)
{
    return offered_text && strcmp(path, offered_path) == 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
__typeof__(file_read) __real_file_read, __wrap_file_read;
__typeof__(file_read_text) __real_file_read_text, __wrap_file_read_text;
__typeof__(file_exists) __real_file_exists, __wrap_file_exists;
__typeof__(watch_add) __wrap_watch_add;

bool __wrap_file_exists(const char *path)
{
    return is_offered(path) || (text_starts_with(path, ":/") && __real_file_exists(path));
}

struct blob *__wrap_file_read(const char *path, size_t limit, struct error *error)
{
    if (is_offered(path))
        return blob_copy(offered_text, strlen(offered_text), error);
    if (__wrap_file_exists(path))
        return __real_file_read(path, limit, error);
    error_set(error, ERROR_NOT_FOUND, "%s: no such file", path);
    return NULL;
}

char *__wrap_file_read_text(const char *path, struct error *error)
{
    if (is_offered(path))
        return text_format("%s", offered_text);
    if (__wrap_file_exists(path))
        return __real_file_read_text(path, error);
    error_set(error, ERROR_NOT_FOUND, "%s: no such file", path);
    return NULL;
}

json_t *__wrap_watch_add(UNUSED json_t *stamps, UNUSED const char *path)
{
    return json_null();
}
// NOLINTEND(bugprone-reserved-identifier)

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

void fuzz_check_error(const struct error *error)
{
    json_t *message = json_string(error->message);
    REQUIRE(error->code != ERROR_NONE && json_string_length(message) > 0);
    json_decref(message);
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *bytes = text_format("%.*s", (int)size, size ? (const char *)data : "");
    char *text = text_from_bytes(bytes);
    free(bytes);
    return text;
}

static void close_nothing(UNUSED struct pass *pass)
{
}

struct pass *fuzz_pass(void)
{
    static const struct pass_ops ops = {.close = close_nothing};
    return pass_create(&ops, sizeof(struct pass));
}

static void check_wires(const struct scene *scene, const struct step *step)
{
    const char *input;
    json_t *from;
    json_object_foreach (step->inputs, input, from) {
        json_int_t index = json_integer_value(json_array_get(from, 0));
        REQUIRE(index >= 0 && index < scene->count && json_is_string(json_array_get(from, 1)));
    }
}

void fuzz_scene(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    fuzz_offer("scene.json", text);
    json_t *entry = json_pack("{ss}", "use", "scene.json");
    struct scene scene;
    struct error error = {0};
    scene_init(&scene, NULL);
    if (!scene_append(&scene, entry, &error))
        fuzz_check_error(&error);
    for (int i = 0; i < scene.count; i++) {
        REQUIRE(scene.steps[i].name[0] && json_object_get(scene.steps[i].spec, "path"));
        check_wires(&scene, &scene.steps[i]);
    }
    scene_release(&scene);
    json_decref(entry);
    fuzz_offer("", NULL);
    free(text);
}
