#include "graph/scene.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "graph/catalog.h"
#include "graph/scene_check.h"
#include "graph/shadertoy.h"
#include "graph/watch.h"

/* A scene file while it is read. */
struct document {
    const char *path; /* "" on the command line */
    int depth;
    json_t *common; /* the members that it adds to each step's spec */
    json_t *names;  /* its own name for a pass -> the index of its step */
};

static bool append_entry(struct scene *scene, const struct document *document, const json_t *entry,
                         struct error *error);

void scene_init(struct scene *scene, json_t *stamps)
{
    *scene = (struct scene){.defaults = json_object(), .notices = json_array(), .stamps = stamps};
}

void scene_release(struct scene *scene)
{
    for (int i = 0; i < scene->count; i++) {
        json_decref(scene->steps[i].spec);
        json_decref(scene->steps[i].inputs);
    }
    json_decref(scene->defaults);
    json_decref(scene->notices);
}

bool scene_name_is_reserved(const char *name)
{
    static const char *const prefixes[] = {"display", "view", "time", "input", "camera", "history"};
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        if (strcmp(prefixes[i], name) == 0)
            return true;
    return false;
}

static bool is_taken(const struct scene *scene, const char *name)
{
    for (int i = 0; i < scene->count; i++)
        if (strcmp(scene->steps[i].name, name) == 0)
            return true;
    return scene_name_is_reserved(name);
}

void scene_make_unique(const struct scene *scene, char name[NAME_SIZE])
{
    char stem[NAME_SIZE];
    strcpy(stem, name);
    for (int number = 2; is_taken(scene, name); number++)
        name_with_number(name, stem, number);
}

static void append_step(struct scene *scene, const char *name, bool is_prefixed, json_t *spec)
{
    struct step step = {.is_prefixed = is_prefixed, .spec = spec};
    strcpy(step.name, name);
    scene_make_unique(scene, step.name);
    scene->steps[scene->count++] = step;
}

void scene_append_given(struct scene *scene, const char *name)
{
    append_step(scene, name, false, json_pack("{ss s{}}", "path", "", "entry"));
}

/* Splits "pass.rest". Returns the pass's step, or -1. */
static int find_step(const struct document *document, const char *reference, const char **rest)
{
    const json_t *index = json_object_get(document->names, reference);
    const char *dot = index ? NULL : strchr(reference, '.');
    *rest = dot ? dot + 1 : "";
    if (dot)
        index = json_object_getn(document->names, reference, dot - reference);
    return index ? (int)json_integer_value(index) : -1;
}

static bool wire_step(struct step *step, const struct document *document, const json_t *inputs,
                      struct error *error)
{
    json_decref(step->inputs);
    step->inputs = json_object();
    const char *input, *output;
    json_t *from;
    json_object_foreach ((json_t *)inputs, input, from) {
        if (!json_is_string(from))
            return FAIL(error, ERROR_BAD_FILE, "input \"%s\" of %s must name a pass", input,
                        step->name);
        int index = find_step(document, json_string_value(from), &output);
        if (index < 0)
            return FAIL(error, ERROR_BAD_FILE, "input \"%s\" of %s names the unknown pass \"%s\"",
                        input, step->name, json_string_value(from));
        json_object_set_new(step->inputs, input, json_pack("[is]", index, output));
    }
    return true;
}

/* A pass may have been renamed to keep it unique, and its parameters with it. */
static void add_defaults(struct scene *scene, const struct document *document, const json_t *params)
{
    const char *name, *rest;
    json_t *value;
    json_object_foreach ((json_t *)params, name, value) {
        int index = find_step(document, name, &rest);
        char *key = index < 0 ? text_format("%s", name)
                              : text_format("%s.%s", scene->steps[index].name, rest);
        json_object_set(scene->defaults, key, value);
        free(key);
    }
}

static void name_entry(char name[NAME_SIZE], const json_t *entry)
{
    const char *given = json_string_value(json_object_get(entry, "name"));
    const char *use = json_string_value(json_object_get(entry, "use"));
    if (given)
        name_from_text(name, given, strlen(given));
    else
        name_from_path(name, use ? use : "code");
}

/* Inputs may name later passes, so they are wired once all are there. */
static bool append_passes(struct scene *scene, const struct document *document,
                          const json_t *passes, struct error *error)
{
    int first_steps[SCENE_MAX_STEPS + 1] = {0};
    size_t i;
    json_t *entry;
    json_array_foreach (passes, i, entry) {
        first_steps[i] = scene->count;
        if (!append_entry(scene, document, entry, error))
            return false;
        char stem[NAME_SIZE];
        name_entry(stem, entry);
        const char *given = json_string_value(json_object_get(entry, "name"));
        const char *name = given ? given : stem;
        if (json_object_get(document->names, name))
            name = scene->steps[scene->count - 1].name;
        json_object_set_new(document->names, name, json_integer(scene->count - 1));
    }
    json_array_foreach (passes, i, entry) {
        const json_t *inputs = json_object_get(entry, "inputs");
        if (inputs && !wire_step(&scene->steps[first_steps[i]], document, inputs, error))
            return false;
    }
    return true;
}

static bool read_common(struct scene *scene, struct document *document, const json_t *json,
                        struct error *error)
{
    const char *file = json_string_value(json_object_get(json, "common"));
    const char *code = json_string_value(json_object_get(json, "common_code"));
    if (!file && !code)
        return true;
    char *path =
        file ? path_beside(document->path, file) : text_format("%s#Common", document->path);
    if (file)
        watch_add(scene->stamps, path);
    char *text = file ? file_read_text(path, error) : text_format("%s", code);
    if (text) {
        json_object_set_new(document->common, "common", json_string(text));
        json_object_set_new(document->common, "common_path", json_string_nocheck(path));
    }
    bool ok = text != NULL;
    free(text);
    free(path);
    return ok;
}

static json_t *read_json(const char *path, struct error *error)
{
    json_t *json = file_read_json(path, error);
    if (!json || !shadertoy_is_export(json))
        return json;
    json_t *scene = shadertoy_to_scene(json, path, error);
    json_decref(json);
    return scene;
}

static bool append_file(struct scene *scene, const char *path, int depth, struct error *error)
{
    if (depth > SCENE_MAX_DEPTH)
        return FAIL(error, ERROR_LIMIT, "scenes are nested more than %d deep", SCENE_MAX_DEPTH);
    watch_add(scene->stamps, path);
    json_t *json = read_json(path, error);
    if (!json)
        return false;
    struct document document = {path, depth, json_object(), json_object()};
    bool ok = scene_check(json, error) && read_common(scene, &document, json, error) &&
              append_passes(scene, &document, json_object_get(json, "passes"), error);
    if (ok) {
        add_defaults(scene, &document, json_object_get(json, "params"));
        json_array_extend(scene->notices, json_object_get(json, "notices"));
    } else if (!text_starts_with(error->message, path)) {
        error_prefix(error, "%s", path);
    }
    json_decref(document.common);
    json_decref(document.names);
    json_decref(json);
    return ok;
}

static char *find_path(const struct document *document, const json_t *entry, const char *name)
{
    const char *use = json_string_value(json_object_get(entry, "use"));
    if (!use)
        return text_format("%s#%s", document->path, name);
    bool is_raw = json_object_get(entry, "raw");
    if (strcmp(use, "-") == 0 || (!is_raw && catalog_is_built_in(use)))
        return text_format("%s", use);
    char *path = is_raw ? text_format("%s", use) : catalog_resolve(use);
    if (text_starts_with(path, ":/"))
        return path;
    free(path);
    return path_beside(document->path, use);
}

/* Gives a copy of an entry the paths that its "with" stands for. */
static json_t *copy_entry(const struct document *document, const json_t *entry)
{
    json_t *copy = json_deep_copy(entry), *with = json_object_get(copy, "with");
    for (size_t i = 0; i < json_array_size(with); i++) {
        char *path = path_beside(document->path, json_string_value(json_array_get(with, i)));
        json_array_set_new(with, i, json_string_nocheck(path));
        free(path);
    }
    return copy;
}

static bool append_entry(struct scene *scene, const struct document *document, const json_t *entry,
                         struct error *error)
{
    if (!scene_check_entry(entry, error))
        return false;
    if (scene->count == SCENE_MAX_STEPS)
        return FAIL(error, ERROR_LIMIT, "a stream has at most %d passes", SCENE_MAX_STEPS);
    char name[NAME_SIZE];
    name_entry(name, entry);
    char *path = find_path(document, entry, name);
    bool ok = true;
    if (path_has_extension(path, ".json")) {
        ok = json_object_get(entry, "with")
                 ? FAIL(error, ERROR_BAD_FILE,
                        "%s: a scene takes no layers; put \"with\" in one of its passes", path)
                 : append_file(scene, path, document->depth + 1, error);
    } else {
        json_t *spec = json_pack("{so so}", "path", json_string_nocheck(path), "entry",
                                 copy_entry(document, entry));
        json_object_update(spec, document->common);
        append_step(scene, name, document->depth > 0 || scene->count > 0, spec);
    }
    free(path);
    return ok;
}

bool scene_append(struct scene *scene, const json_t *entry, struct error *error)
{
    return append_entry(scene, &(struct document){.path = ""}, entry, error);
}

json_t *scene_entries(const json_t *uses)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < json_array_size(uses); i++)
        json_array_append_new(entries,
                              json_pack("{so}", "use", json_deep_copy(json_array_get(uses, i))));
    return entries;
}
