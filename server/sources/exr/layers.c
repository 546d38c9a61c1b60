#include "sources/exr/layers.h"

#include <strings.h>

#include "base/memory.h"

/* Channels whose names differ only after the last dot, and end so, go together. A channel that is
 * left over is a layer by itself. */
static const struct group {
    const char *endings[LAYER_MAX_CHANNELS];
    enum layer_kind kind;
    const char *title; /* where the names have nothing before their endings */
} groups[] = {
    {{"R", "G", "B", "A"}, LAYER_RGB, "RGBA"},
    {{"R", "G", "B"}, LAYER_RGB, "RGB"},
    {{"red", "green", "blue", "alpha"}, LAYER_RGB, "RGBA"},
    {{"red", "green", "blue"}, LAYER_RGB, "RGB"},
    {{"RY", "Y", "BY", "A"}, LAYER_LUMINANCE_CHROMA, "RGBA"},
    {{"RY", "Y", "BY"}, LAYER_LUMINANCE_CHROMA, "RGB"},
    {{"X", "Y", "Z", "W"}, LAYER_DATA, "XYZW"},
    {{"X", "Y", "Z"}, LAYER_DATA, "XYZ"},
    {{"X", "Y"}, LAYER_DATA, "XY"},
    {{"U", "V"}, LAYER_DATA, "UV"},
    {{"Y", "A"}, LAYER_GREY, "YA"},
    {{"Y"}, LAYER_GREY, "Y"},
};

struct listing {
    struct decoded *out;
    struct layer layers[DECODED_MAX_NAMES];
    int main, main_rank;
    /* Of the part that is being listed. */
    int part;
    const char *part_name; /* or NULL in a file of one part */
    const exr_attr_chlist_t *channels;
    bool is_used[DECODED_MAX_NAMES];
};

/* With the last dot. */
static size_t prefix_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 - name : 0;
}

static int find_unused(const struct listing *listing, const char *sibling, const char *ending)
{
    size_t length = prefix_length(sibling);
    for (int i = 0; i < listing->channels->num_channels; i++) {
        const char *name = listing->channels->entries[i].name.str;
        if (!listing->is_used[i] && strncmp(name, sibling, length) == 0 &&
            strcasecmp(name + length, ending) == 0)
            return i;
    }
    return -1;
}

/* The finished picture has no prefix, except in Blender's files. */
static int rank_as_main(const struct layer *layer, const char *channel)
{
    bool is_finished = !prefix_length(channel) || strstr(channel, ".Combined.");
    return layer->kind == LAYER_DATA ? 0 : 1 + (layer->kind != LAYER_GREY) + 2 * is_finished;
}

/* `title` has `length` bytes. */
static bool add_layer(struct listing *listing, struct layer layer, const char *title, size_t length,
                      struct error *error)
{
    const char *channel = listing->channels->entries[layer.channels[0]].name.str;
    char name[PARAM_TEXT_SIZE];
    text_print(name, sizeof name, "%.*s", (int)length, title);
    if (listing->part_name && layer.count == listing->channels->num_channels)
        text_print(name, sizeof name, "%s", listing->part_name);
    else if (listing->part_name && !text_starts_with(title, listing->part_name))
        text_print(name, sizeof name, "%s.%.*s", listing->part_name, (int)length, title);
    int index = (int)json_array_size(listing->out->names), rank = rank_as_main(&layer, channel);
    if (!decoded_add_name(listing->out, name, error))
        return false;
    listing->layers[index] = layer;
    for (int c = 0; c < layer.count; c++)
        listing->is_used[layer.channels[c]] = true;
    if (rank > listing->main_rank) {
        listing->main = index;
        listing->main_rank = rank;
    }
    return true;
}

/* Adds the group if it is whole, and `channel` is its first. */
static bool try_group(struct listing *listing, const struct group *group, int channel,
                      struct error *error)
{
    const char *name = listing->channels->entries[channel].name.str;
    size_t prefix = prefix_length(name);
    if (listing->is_used[channel] || strcasecmp(name + prefix, group->endings[0]) != 0)
        return true;
    struct layer layer = {listing->part, .kind = group->kind};
    for (; layer.count < LAYER_MAX_CHANNELS && group->endings[layer.count]; layer.count++)
        if ((layer.channels[layer.count] =
                 find_unused(listing, name, group->endings[layer.count])) < 0)
            return true;
    return prefix ? add_layer(listing, layer, name, prefix - 1, error)
                  : add_layer(listing, layer, group->title, strlen(group->title), error);
}

static bool list_part(struct listing *listing, struct error *error)
{
    int count = listing->channels->num_channels;
    if (count > DECODED_MAX_NAMES)
        return FAIL(error, ERROR_LIMIT, "it has more than %d channels", DECODED_MAX_NAMES);
    memset(listing->is_used, 0, sizeof listing->is_used);
    for (int i = 0; i < COUNT_OF(groups); i++)
        for (int channel = 0; channel < count; channel++)
            if (!try_group(listing, &groups[i], channel, error))
                return false;
    for (int channel = 0; channel < count; channel++) {
        const char *name = listing->channels->entries[channel].name.str;
        struct layer layer = {listing->part, LAYER_DATA, 1, {channel}};
        if (!listing->is_used[channel] && !add_layer(listing, layer, name, strlen(name), error))
            return false;
    }
    return true;
}

static bool list_parts(struct listing *listing, exr_const_context_t file, struct error *error)
{
    int count;
    if (exr_get_count(file, &count))
        return FAIL(error, ERROR_BAD_FILE, "a damaged OpenEXR file: it has no parts");
    for (; listing->part < count; listing->part++) {
        exr_storage_t storage;
        if (exr_get_storage(file, listing->part, &storage) ||
            exr_get_channels(file, listing->part, &listing->channels) ||
            (count > 1 && exr_get_name(file, listing->part, &listing->part_name)))
            return FAIL(error, ERROR_BAD_FILE, "a damaged OpenEXR file: part %d has no header",
                        listing->part);
        bool is_flat = storage == EXR_STORAGE_SCANLINE || storage == EXR_STORAGE_TILED;
        if (is_flat && !list_part(listing, error))
            return false;
    }
    return listing->out->names ||
           FAIL(error, ERROR_BAD_FILE,
                "it holds only deep data, with many samples a pixel: flatten it with "
                "`oiiotool IN.exr --flatten -o OUT.exr`");
}

bool exr_choose_layer(exr_const_context_t file, const char *name, struct layer *layer,
                      struct decoded *out, struct error *error)
{
    struct listing *listing = NEW(struct listing);
    listing->out = out;
    bool ok = list_parts(listing, file, error) && decoded_choose(out, name, listing->main, error);
    if (ok)
        *layer = listing->layers[out->chosen];
    free(listing);
    return ok;
}
