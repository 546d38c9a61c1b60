#include "graph/scene_check.h"

#include <string.h>

#include "base/memory.h"

struct key {
    const char *name;
    json_type type;
};

static bool check_keys(const json_t *object, const char *what, const struct key *keys, int count,
                       struct error *error)
{
    static const char *const types[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_STRING] = "a string",
                                        [JSON_INTEGER] = "a whole number",
                                        [JSON_TRUE] = "true or false"};
    if (!json_is_object(object))
        return FAIL(error, ERROR_BAD_FILE, "%s must be an object", what);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) {
        int i = 0;
        while (i < count && strcmp(keys[i].name, name) != 0)
            i++;
        if (i == count)
            return FAIL(error, ERROR_BAD_FILE, "%s has the unknown key \"%s\"", what, name);
        if ((json_is_false(value) ? JSON_TRUE : json_typeof(value)) != keys[i].type)
            return FAIL(error, ERROR_BAD_FILE, "\"%s\" must be %s", name, types[keys[i].type]);
    }
    return true;
}

bool scene_check(const json_t *json, struct error *error)
{
    static const struct key keys[] = {
        {"passes", JSON_ARRAY},       {"params", JSON_OBJECT}, {"common", JSON_STRING},
        {"common_code", JSON_STRING}, {"notices", JSON_ARRAY}, {"description", JSON_STRING},
    };
    return check_keys(json, "the scene", keys, COUNT_OF(keys), error) &&
           (json_array_size(json_object_get(json, "passes")) > 0 ||
            FAIL(error, ERROR_BAD_FILE, "the scene has no \"passes\""));
}

bool scene_check_entry(const json_t *entry, struct error *error)
{
    static const struct key keys[] = {
        {"name", JSON_STRING},     {"use", JSON_STRING},          {"code", JSON_STRING},
        {"format", JSON_STRING},   {"size", JSON_STRING},         {"inputs", JSON_OBJECT},
        {"samplers", JSON_OBJECT}, {"keep_discarded", JSON_TRUE}, {"raw", JSON_STRING},
        {"stride", JSON_INTEGER},  {"bits", JSON_INTEGER},        {"with", JSON_ARRAY},
    };
    if (!check_keys(entry, "a pass", keys, COUNT_OF(keys), error))
        return false;
    const json_t *with = json_object_get(entry, "with");
    for (size_t i = 0; i < json_array_size(with); i++)
        if (!json_is_string(json_array_get(with, i)))
            return FAIL(error, ERROR_BAD_FILE, "\"with\" must be a list of paths");
    const char *size = json_string_value(json_object_get(entry, "size"));
    if (size && strcmp(size, "view") != 0)
        return FAIL(error, ERROR_BAD_FILE, "\"size\" can only be \"view\", not \"%s\"", size);
    return !json_object_get(entry, "use") != !json_object_get(entry, "code") ||
           FAIL(error, ERROR_BAD_FILE, "a pass needs either \"use\" or \"code\"");
}
