#include "base/base64.h"

#include <glib.h>

json_t *base64_to_json(const void *bytes, size_t size)
{
    char *text = g_base64_encode(bytes, size);
    json_t *json = json_string_nocheck(text);
    g_free(text);
    return json;
}
