/* Picks the decoder for a file. */
#include "base/file.h"
#include "base/memory.h"
#include "sources/decoder.h"

enum { MOST_ALIASES = 6 };

#define DESCRIBE_FORMAT(name, ...) {decode_##name, __VA_ARGS__},

static const struct format {
    decoder *decode;
    const char *extensions[MOST_ALIASES];
    struct signature signatures[MOST_ALIASES];
} formats[] = {FORMATS(DESCRIBE_FORMAT, SIGNATURE)};

static const struct format *find_format(const struct blob *start)
{
    for (int i = 0; i < COUNT_OF(formats); i++)
        for (int j = 0; j < MOST_ALIASES; j++)
            if (signature_matches(formats[i].signatures[j], start))
                return &formats[i];
    return NULL;
}

const char *decoder_extension(const char *path)
{
    for (int i = 0; i < COUNT_OF(formats); i++)
        for (int j = 0; j < MOST_ALIASES && formats[i].extensions[j]; j++)
            if (path_has_extension(path, formats[i].extensions[j]))
                return formats[i].extensions[0];
    return NULL;
}

/* Other formats are zip archives or gzip streams too, so their names count first. */
static bool decode(struct input *input, const struct blob *start, const char *path,
                   const char *name, struct decoded *out, struct error *error)
{
    const struct format *format = path && format_is_foreign(path) ? NULL : find_format(start);
    return format ? format->decode(input, name, out, error)
                  : format_refuse_foreign(start, path, error);
}

bool decode_any(struct input *input, const char *path, const char *name, struct decoded *out,
                struct error *error)
{
    *out = (struct decoded){0};
    struct blob *start = input_take(input, 0, MIN(input->size, SIGNATURE_REACH), error);
    bool ok = start && decode(input, start, path, name, out, error);
    blob_unref(start);
    if (!ok)
        decoded_release(out);
    return ok;
}
