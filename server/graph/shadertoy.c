#include "graph/shadertoy.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "passes/header.h"
#include "sources/source.h"

enum { BUFFERS = 4, CHANNELS = 4 };

/* The API numbers the buffers, and the site's own export names them. */
static const char *const buffer_ids[BUFFERS] = {"4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"};
static const char *const buffer_names[BUFFERS] = {"buffer-a", "buffer-b", "buffer-c", "buffer-d"};
enum { FIRST_BUFFER_NUMBER = 257 };

struct importer {
    const char *path;
    const json_t *buffers[BUFFERS], *image;
    json_t *scene, *passes, *notices;
};

static const json_t *find_shader(const json_t *json)
{
    if (json_is_array(json))
        json = json_array_get(json, 0);
    if (json_object_get(json, "Shader"))
        json = json_object_get(json, "Shader");
    return json_object_get(json, "renderpass") ? json : NULL;
}

bool shadertoy_is_export(const json_t *json)
{
    return find_shader(json);
}

static PRINTF_LIKE(2) void add_notice(struct importer *importer, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    text_vprint(text, sizeof text, format, arguments);
    va_end(arguments);
    json_array_append_new(importer->notices, json_string(text));
}

/* The API and the site spell some keys differently. */
static const char *either_text(const json_t *object, const char *key, const char *other_key)
{
    return header_text(object, json_object_get(object, key) ? key : other_key);
}

static const json_t *output_id(const json_t *pass)
{
    return json_object_get(json_array_get(json_object_get(pass, "outputs"), 0), "id");
}

/* 0 to 3, or -1. */
static int buffer_of_id(const json_t *id)
{
    for (int i = 0; i < BUFFERS; i++)
        if (json_integer_value(id) == FIRST_BUFFER_NUMBER + i ||
            (json_is_string(id) && strcmp(json_string_value(id), buffer_ids[i]) == 0))
            return i;
    return -1;
}

/* By its name, such as "Buffer B" or "Buf B", or else its id, or else the first free place. */
static int place_of_buffer(const struct importer *importer, const json_t *pass)
{
    const char *name = header_text(pass, "name");
    int place = text_starts_with(name, "Buf") ? name[strlen(name) - 1] - 'A' : -1;
    if (place < 0 || place >= BUFFERS)
        place = buffer_of_id(output_id(pass));
    for (int i = 0; i < BUFFERS && (place < 0 || importer->buffers[place]); i++)
        place = importer->buffers[i] ? -1 : i;
    return place;
}

static int buffer_of_input(const struct importer *importer, const json_t *input)
{
    const json_t *id = json_object_get(input, "id");
    for (int i = 0; i < BUFFERS; i++)
        if (json_equal(output_id(importer->buffers[i]), id))
            return i;
    const char *preview = strstr(either_text(input, "src", "filepath"), "buffer0");
    int place = preview ? preview[strlen("buffer0")] - '0' : buffer_of_id(id);
    return place >= 0 && place < BUFFERS && importer->buffers[place] ? place : -1;
}

/* Code may come with a byte-order mark or CRLF, which a file would lose as it is read. */
static json_t *clean_code(const json_t *pass)
{
    const char *code = header_text(pass, "code");
    char *clean = text_format("%s", code + (text_starts_with(code, "\xef\xbb\xbf") ? 3 : 0));
    char *to = clean;
    for (const char *from = clean; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = *from == '\r' ? '\n' : *from;
    json_t *json = json_stringn(clean, to - clean);
    free(clean);
    return json;
}

static void sort_pass(struct importer *importer, const json_t *pass)
{
    const char *type = header_text(pass, "type");
    int place = strcmp(type, "buffer") == 0 ? place_of_buffer(importer, pass) : -1;
    if (place >= 0)
        importer->buffers[place] = pass;
    else if ((strcmp(type, "image") == 0 || !*type) && !importer->image)
        importer->image = pass;
    else if (strcmp(type, "common") == 0)
        json_object_set_new(importer->scene, "common_code", clean_code(pass));
    else if (strcmp(type, "sound") == 0)
        add_notice(importer, "the sound pass is ignored");
    else
        add_notice(importer, "the %s pass \"%s\" is not supported, and is ignored", type,
                   header_text(pass, "name"));
}

/* The file at the site's own path below the export's folder, or in that folder; or NULL. */
static const char *find_media(const struct importer *importer, const char *source)
{
    const char *slash = strrchr(source, '/');
    const char *places[] = {source + strspn(source, "/"), slash ? slash + 1 : source};
    for (int i = 0; i < COUNT_OF(places) && source_is_image_path(source); i++) {
        char *path = path_beside(importer->path, places[i]);
        bool is_there = file_exists(path);
        free(path);
        if (is_there)
            return places[i];
    }
    return NULL;
}

/* The name of the pass that reads the file. */
static json_t *media_pass(struct importer *importer, const char *file)
{
    const json_t *pass;
    size_t index;
    json_array_foreach (importer->passes, index, pass)
        if (strcmp(header_text(pass, "use"), file) == 0)
            return json_string(header_text(pass, "name"));
    json_t *name = json_sprintf("texture-%zu", json_array_size(importer->passes) + 1);
    json_array_insert_new(importer->passes, 0, json_pack("{sOss}", "name", name, "use", file));
    return name;
}

/* The site's "vflip" is what makes a picture upright, and means nothing for a buffer. Its own
 * player ignores "srgb". */
static json_t *convert_sampler(const json_t *sampler, const char *type)
{
    bool is_flipped = strcmp(type, "texture") == 0 && json_object_get(sampler, "vflip") &&
                      !header_flag(sampler, "vflip");
    const char *filter = header_text(sampler, "filter");
    bool is_known = strcmp(filter, "nearest") == 0 || strcmp(filter, "mipmap") == 0;
    bool repeats = strcmp(header_text(sampler, "wrap"), "repeat") == 0;
    return json_pack("{ss ss sb}", "filter", is_known ? filter : "linear", "wrap",
                     repeats ? "repeat" : "clamp", "flip", is_flipped);
}

static const char *stand_in_for(const char *type)
{
    return strcmp(type, "cubemap") == 0  ? "cube-noise"
           : strcmp(type, "volume") == 0 ? "volume-noise"
                                         : "noise";
}

static void convert_input(struct importer *importer, json_t *pass, const char *channel,
                          const json_t *input)
{
    const json_t *settings = json_object_get(input, "sampler");
    const char *type = either_text(input, "ctype", "type"), *name = header_text(pass, "name");
    const char *source = either_text(input, "src", "filepath");
    const char *file = strcmp(type, "texture") == 0 ? find_media(importer, source) : NULL;
    json_t *sampler = convert_sampler(settings, type), *inputs = json_object_get(pass, "inputs");
    json_object_set_new(json_object_get(pass, "samplers"), channel, sampler);
    json_object_del(inputs, channel);
    if (strcmp(type, "buffer") == 0) {
        int buffer = buffer_of_input(importer, input);
        if (buffer >= 0)
            json_object_set_new(inputs, channel, json_string(buffer_names[buffer]));
        else
            json_object_set_new(sampler, "generate", json_string("black"));
    } else if (strcmp(type, "keyboard") == 0) {
        json_object_set_new(sampler, "generate", json_string("keyboard"));
    } else if (file) {
        json_object_set_new(inputs, channel, media_pass(importer, file));
    } else {
        json_object_set_new(sampler, "generate", json_string(stand_in_for(type)));
        add_notice(importer, "%s of %s is noise: the %s %s is %s", channel, name, type, source,
                   strcmp(type, "texture") == 0 ? "not beside the export" : "not supported");
    }
}

/* Buffers hold floats, and a pixel that one discards keeps its value. */
static void convert_pass(struct importer *importer, const json_t *from, const char *name)
{
    bool is_buffer = from != importer->image;
    json_t *pass = json_pack("{ss so ss ss sb s{} s{}}", "name", name, "code", clean_code(from),
                             "size", "view", "format", is_buffer ? "rgba32f" : "rgba8",
                             "keep_discarded", is_buffer, "inputs", "samplers");
    for (int i = 0; i < CHANNELS; i++) {
        char channel[NAME_SIZE];
        snprintf(channel, sizeof channel, "iChannel%d", i);
        json_object_set_new(json_object_get(pass, "samplers"), channel,
                            json_pack("{ss}", "generate", "black"));
        const json_t *input;
        size_t index;
        json_array_foreach (json_object_get(from, "inputs"), index, input)
            if (json_number_value(json_object_get(input, "channel")) == i)
                convert_input(importer, pass, channel, input);
    }
    json_array_append_new(importer->passes, pass);
}

json_t *shadertoy_to_scene(const json_t *json, const char *path, struct error *error)
{
    struct importer importer = {.path = path, .passes = json_array(), .notices = json_array()};
    importer.scene = json_pack("{soso}", "passes", importer.passes, "notices", importer.notices);
    if (json_array_size(json) > 1)
        add_notice(&importer, "the export holds %zu shaders, and this is the first",
                   json_array_size(json));
    const json_t *pass;
    size_t index;
    json_array_foreach (json_object_get(find_shader(json), "renderpass"), index, pass)
        sort_pass(&importer, pass);
    if (!importer.image) {
        error_set(error, ERROR_BAD_FILE, "%s: the Shadertoy export has no image pass", path);
        json_decref(importer.scene);
        return NULL;
    }
    for (int i = 0; i < BUFFERS; i++)
        if (importer.buffers[i])
            convert_pass(&importer, importer.buffers[i], buffer_names[i]);
    convert_pass(&importer, importer.image, "image");
    return importer.scene;
}
