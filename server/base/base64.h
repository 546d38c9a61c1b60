#pragma once

#include <jansson.h>

/* Bytes as a JSON string. */
json_t *base64_to_json(const void *bytes, size_t size);
