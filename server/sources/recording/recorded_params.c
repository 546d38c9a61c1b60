#include "sources/recording/recorded_params.h"

#include <stdlib.h>
#include <zlib.h>

/* The rest of the list's room is for the passes that follow. */
enum { MOST_PARAMS = 256 };

/* A name with a dot would be taken for one of the stream's own. */
static bool is_lacking(const struct param_list *params, const char *name)
{
    return params->count < MOST_PARAMS && name_is_valid(name) && param_list_find(params, name) < 0;
}

/* A value has no room for a long text, so a checksum in it tells that the text has changed. */
static void take_text(struct param *param, const json_t *text)
{
    param->long_default = json_string_value(text);
    param->initial.number[0] =
        (double)crc32_z(0, (const Bytef *)param->long_default, json_string_length(text));
}

static void take_value(struct param *param, const json_t *value)
{
    param->is_hidden = !value;
    param->long_default = NULL;
    if (param->type != PARAM_TEXT) {
        param->initial.number[0] = json_is_true(value) ? 1 : json_number_value(value);
    } else if (json_is_string(value)) {
        take_text(param, value);
    } else if (value) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        text_print(param->initial.text, sizeof param->initial.text, "%s", text ? text : "");
        free(text);
    }
}

void recorded_params_declare(struct param_list *params, const json_t *values, const json_t *labels)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)values, name, value) {
        if (!is_lacking(params, name))
            continue;
        struct param param = {.type = json_is_boolean(value)   ? PARAM_BOOL
                                      : json_is_integer(value) ? PARAM_INT
                                      : json_is_real(value)    ? PARAM_FLOAT
                                                               : PARAM_TEXT,
                              .read_only = true,
                              .is_wide = true,
                              .is_transient = true,
                              .is_derived = true};
        struct error error;
        text_print(param.name, sizeof param.name, "%s", name);
        const char *label = json_string_value(json_object_get(labels, name));
        text_print(param.label, sizeof param.label, "%s", label ? label : "");
        take_value(&param, value);
        param_list_add(params, &param, 1, &error); /* it has room, and the name is new */
    }
}

bool recorded_params_lack(const struct param_list *params, const json_t *values)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)values, name, value)
        if (is_lacking(params, name))
            return true;
    return false;
}

void recorded_params_fit(struct param *params, int count, const json_t *values)
{
    for (int i = 0; i < count; i++)
        take_value(&params[i], json_object_get(values, params[i].name));
}
