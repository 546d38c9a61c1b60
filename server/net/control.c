#include "net/control.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

static bool nests_within(json_t *json, int depth)
{
    if (depth == 0)
        return !json_is_object(json) && !json_is_array(json);
    const char *key;
    size_t index;
    json_t *inner;
    json_object_foreach (json, key, inner)
        if (!nests_within(inner, depth - 1))
            return false;
    json_array_foreach (json, index, inner)
        if (!nests_within(inner, depth - 1))
            return false;
    return true;
}

json_t *control_parse(const void *text, size_t size, int max_depth, struct error *error)
{
    json_error_t syntax;
    json_t *json = json_loadb(size > 0 ? text : "", size, JSON_DECODE_ANY, &syntax);
    if (json_is_object(json) && nests_within(json, max_depth))
        return json;
    if (!json)
        error_set(error, ERROR_BAD_REQUEST, "not valid JSON at byte %d: %s", syntax.position,
                  syntax.text);
    else if (!json_is_object(json))
        error_set(error, ERROR_BAD_REQUEST, "expected a JSON object");
    else
        error_set(error, ERROR_LIMIT, "the JSON nests more than %d deep; --max-depth allows more",
                  max_depth);
    json_decref(json);
    return NULL;
}

static bool read_whole(const json_t *message, const char *name, int64_t least, int64_t most,
                       int64_t *value, struct error *error)
{
    const json_t *json = json_object_get(message, name);
    double number = json_number_value(json);
    if (!json_is_number(json) || number != floor(number) || number < (double)least ||
        number > (double)most)
        return FAIL(error, ERROR_BAD_REQUEST, "\"%s\" must be a whole number from %lld to %lld",
                    name, (long long)least, (long long)most);
    *value = (int64_t)number;
    return true;
}

static bool is_text(const json_t *json, const char *text)
{
    return json_is_string(json) && strcmp(json_string_value(json), text) == 0;
}

/* 0 for anything else. */
static enum frame_codec find_codec(const json_t *name)
{
    for (enum frame_codec codec = FRAME_JPEG; codec <= FRAME_H264; codec++)
        if (is_text(name, codec_name(codec)))
            return codec;
    return 0;
}

static bool read_hello(const json_t *message, struct control *control, struct error *error)
{
    const json_t *names = json_object_get(message, "codecs");
    unsigned codecs = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        codecs |= CODEC_BIT(find_codec(json_array_get(names, i))) & ~CODEC_BIT(0);
    control->abilities =
        (struct viewer_abilities){codecs, json_is_true(json_object_get(message, "annotations"))};
    return codecs ||
           FAIL(error, ERROR_BAD_REQUEST, "\"codecs\" must list one or more of jpeg, png and h264");
}

static bool read_set(const json_t *message, struct control *control, struct error *error)
{
    control->params = json_object_get(message, "params");
    return json_is_object(control->params) ||
           FAIL(error, ERROR_BAD_REQUEST, "\"params\" must be an object of names and values");
}

static bool read_ack(const json_t *message, struct control *control, struct error *error)
{
    int64_t frame;
    if (!read_whole(message, "frame", 0, UINT32_MAX, &frame, error))
        return false;
    control->frame = frame;
    return true;
}

static bool read_probe(const json_t *message, struct control *control, struct error *error)
{
    int64_t x, y;
    if (!read_whole(message, "x", INT_MIN, INT_MAX, &x, error) ||
        !read_whole(message, "y", INT_MIN, INT_MAX, &y, error))
        return false;
    control->x = x;
    control->y = y;
    return true;
}

static bool read_measure(const json_t *message, struct control *control, struct error *error)
{
    return measurement_read(message, &control->measurement, error);
}

static bool read_quality(const json_t *message, struct control *control, struct error *error)
{
    const json_t *codec = json_object_get(message, "codec");
    if (codec && !find_codec(codec) && !is_text(codec, "auto"))
        return FAIL(error, ERROR_BAD_REQUEST, "\"codec\" must be auto, jpeg, png or h264");
    int64_t quality = 0;
    if (json_object_get(message, "quality") &&
        !read_whole(message, "quality", 0, 100, &quality, error))
        return false;
    control->wish = (struct viewer_wish){find_codec(codec), quality};
    return true;
}

static bool read_visibility(const json_t *message, struct control *control, struct error *error)
{
    const json_t *hidden = json_object_get(message, "hidden");
    control->is_hidden = json_is_true(hidden);
    return json_is_boolean(hidden) ||
           FAIL(error, ERROR_BAD_REQUEST, "\"hidden\" must be true or false");
}

bool control_read(const json_t *message, struct control *control, struct error *error)
{
    static const struct {
        const char *name;
        bool (*read)(const json_t *message, struct control *control, struct error *error);
    } types[] = {
        [CONTROL_HELLO] = {"hello", read_hello},
        [CONTROL_SET] = {"set", read_set},
        [CONTROL_ACK] = {"ack", read_ack},
        [CONTROL_PROBE] = {"probe", read_probe},
        [CONTROL_MEASURE] = {"measure", read_measure},
        [CONTROL_QUALITY] = {"quality", read_quality},
        [CONTROL_VISIBILITY] = {"visibility", read_visibility},
        [CONTROL_PING] = {"ping"},
        [CONTROL_INPUT] = {"input", control_read_input},
    };
    control->id = NO_ID;
    if (json_object_get(message, "id") &&
        !read_whole(message, "id", 0, UINT32_MAX, &control->id, error))
        return false;
    const json_t *type = json_object_get(message, "type");
    for (int i = 0; i < COUNT_OF(types); i++)
        if (is_text(type, types[i].name)) {
            control->type = i;
            return !types[i].read || types[i].read(message, control, error);
        }
    if (!json_is_string(type))
        return FAIL(error, ERROR_BAD_REQUEST, "a message needs a \"type\"");
    return FAIL(error, ERROR_BAD_REQUEST, "unknown message type \"%.64s\"",
                json_string_value(type));
}

bool message_has_type(const json_t *message, const char *type)
{
    return is_text(json_object_get(message, "type"), type);
}
