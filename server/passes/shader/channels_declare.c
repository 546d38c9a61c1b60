#include <epoxy/gl.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/memory.h"
#include "passes/header.h"
#include "passes/shader/channels.h"
#include "passes/shader/keyboard.h"
#include "sources/source.h"

enum { MAX_IMPORTED_BYTES = 1 << 30 };

struct declarer {
    struct channels *channels;
    struct pass *pass;
    const struct pass_spec *spec;
    const struct dialect *code;
    struct error *error;
};

static const json_t *entry_member(const struct declarer *declarer, const char *key,
                                  const char *name)
{
    return json_object_get(json_object_get(declarer->spec->entry, key), name);
}

/* Leaves `*choice` alone if the key is absent. */
static bool read_choice(const json_t *sampler, const char *key, const char *const names[3],
                        int *choice, struct error *error)
{
    for (int i = 0; i < 3; i++) {
        if (strcmp(header_text(sampler, key), names[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    return !json_object_get(sampler, key) ||
           FAIL(error, ERROR_COMPILE, "a sampler's \"%s\" is \"%s\", \"%s\" or \"%s\"", key,
                names[0], names[1], names[2]);
}

static bool read_sampler(struct channel *channel, const json_t *sampler, struct error *error)
{
    static const char *const filters[] = {"nearest", "linear", "mipmap"};
    static const char *const wraps[] = {"clamp", "repeat", "mirror"};
    static const GLenum wrap_modes[] = {GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
    int filter = (int)channel->filter, wrap = -1;
    if (!read_choice(sampler, "filter", filters, &filter, error) ||
        !read_choice(sampler, "wrap", wraps, &wrap, error))
        return false;
    channel->filter = (enum filter)filter;
    channel->wrap = wrap < 0 ? 0 : wrap_modes[wrap];
    channel->is_flipped = header_flag(sampler, "flip");
    return true;
}

/* Mip levels cost time in every frame, so by default only code that asks for one gets them. */
static struct channel *add(struct declarer *declarer, const char *name, enum pattern_kind stand_in)
{
    struct channels *channels = declarer->channels;
    if (channels->count == MAX_CHANNELS)
        error_set(declarer->error, ERROR_COMPILE, "a shader samples at most %d images",
                  MAX_CHANNELS);
    else if (!header_name_is_valid(name))
        error_set(declarer->error, ERROR_COMPILE, "\"%s\" is no name for an image", name);
    else if (channels_find(channels, name) >= 0 ||
             param_list_find(&declarer->pass->params, name) >= 0)
        error_set(declarer->error, ERROR_COMPILE, "the header has \"%s\" twice", name);
    else {
        struct channel *channel = &channels->items[channels->count++];
        *channel = (struct channel){
            .input = -1,
            .stand_in = stand_in,
            .filter = declarer->code->chooses_levels ? FILTER_MIPMAP : FILTER_LINEAR,
        };
        text_print(channel->name, sizeof channel->name, "%s", name);
        if (read_sampler(channel, entry_member(declarer, "samplers", name), declarer->error))
            return channel;
    }
    return NULL;
}

static enum pattern_kind choose_stand_in(const struct declarer *declarer, const char *name)
{
    const struct dialect *code = declarer->code;
    if (!text_starts_with(name, "iChannel") || entry_member(declarer, "inputs", name) ||
        !keyboard_is_channel(&code->tokens, name, code->mentions_keys))
        return PATTERN_TEST_PICTURE;
    pass_add_notice(declarer->pass,
                    "%s is read like Shadertoy's keyboard, so it holds the keys unless an image "
                    "is bound to it; click the picture, then type",
                    name);
    return PATTERN_KEYBOARD;
}

static bool add_input(struct declarer *declarer, const char *name)
{
    const json_t *sampler = entry_member(declarer, "samplers", name);
    if (json_object_get(sampler, "generate")) {
        enum pattern_kind kind = pattern_from_name(header_text(sampler, "generate"));
        return kind ? add(declarer, name, kind) != NULL
                    : FAIL(declarer->error, ERROR_COMPILE,
                           "%s: \"generate\" is noise, cube-noise, volume-noise, keyboard, black, "
                           "silence or test-picture",
                           name);
    }
    struct channel *channel = add(declarer, name, choose_stand_in(declarer, name));
    if (!channel)
        return false;
    channel->input = declarer->pass->input_count;
    return pass_add_input(declarer->pass, name, declarer->error);
}

static bool add_new_input(struct declarer *declarer, const char *name)
{
    return channels_find(declarer->channels, name) >= 0 || add_input(declarer, name);
}

static bool add_imported(struct declarer *declarer, const char *name, const json_t *json)
{
    struct channel *channel = add(declarer, name, PATTERN_BLACK);
    if (!channel)
        return false;
    if (!*header_text(json, "PATH"))
        return FAIL(declarer->error, ERROR_COMPILE,
                    "IMPORTED \"%s\" needs one PATH; cube maps are not supported", name);
    char *path = path_beside(declarer->spec->path, header_text(json, "PATH"));
    watcher_add(declarer->spec->watcher, path);
    struct blob *file = file_read(path, MAX_IMPORTED_BYTES, declarer->error);
    bool ok = file && source_decode_bitmap(file, &channel->unsent, declarer->error);
    if (!ok)
        error_prefix(declarer->error, "IMPORTED \"%s\"", header_text(json, "PATH"));
    blob_unref(file);
    free(path);
    return ok;
}

/* Version 1 has a list, and version 2 an object. */
static bool add_all_imported(struct declarer *declarer, json_t *imported)
{
    const json_t *json;
    const char *name;
    size_t index;
    json_array_foreach (imported, index, json)
        if (!add_imported(declarer, header_text(json, "NAME"), json))
            return false;
    json_object_foreach (imported, name, json)
        if (!add_imported(declarer, name, json))
            return false;
    return true;
}

static bool add_audio(struct declarer *declarer, const json_t *inputs)
{
    const json_t *input;
    size_t index;
    json_array_foreach (inputs, index, input) {
        const char *name = header_text(input, "NAME"), *type = header_text(input, "TYPE");
        bool is_wave = strcasecmp(type, "audio") == 0;
        if (!is_wave && strcasecmp(type, "audioFFT") != 0)
            continue;
        if (!add(declarer, name, is_wave ? PATTERN_SILENCE : PATTERN_BLACK))
            return false;
        pass_add_notice(declarer->pass, "there is no audio, so \"%s\" reads as silence", name);
    }
    return true;
}

static bool add_targets(struct declarer *declarer, struct steps *steps)
{
    for (int i = 0; i < steps->target_count; i++) {
        struct channel *channel = add(declarer, steps->targets[i].name, PATTERN_BLACK);
        if (!channel)
            return false;
        channel->target = &steps->targets[i];
    }
    return true;
}

static bool is_wanted(const struct declarer *declarer, const char *name)
{
    const struct token *use = tokens_find(&declarer->code->tokens, name);
    bool is_own_variable = use && use->is_declared && !token_is(use - 1, "sampler2D");
    return (use && !is_own_variable) || entry_member(declarer, "inputs", name);
}

/* In a chain only iChannel0 is the previous pass, so it comes first whenever another is there. */
static bool add_shadertoy_inputs(struct declarer *declarer)
{
    static const char *const names[] = {"iChannel0", "iChannel1", "iChannel2", "iChannel3"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        bool is_first = declarer->pass->input_count == 0 && !declarer->spec->entry;
        if (is_wanted(declarer, names[i]) && !((!is_first || add_new_input(declarer, names[0])) &&
                                               add_new_input(declarer, names[i])))
            return false;
    }
    return true;
}

static bool add_own_samplers(struct declarer *declarer)
{
    FOR_EACH_DECLARATION (global, &declarer->code->declarations)
        if (global->as == AS_GLOBAL && token_is(global->type, "sampler2D") && !global->dimensions &&
            !add_new_input(declarer, dialect_original(global->name->text)))
            return false;
    return true;
}

bool channels_declare(struct channels *channels, struct pass *pass, const struct pass_spec *spec,
                      const json_t *header, struct steps *steps, const struct dialect *code,
                      struct error *error)
{
    struct declarer declarer = {channels, pass, spec, code, error};
    if (!add_targets(&declarer, steps) ||
        !add_all_imported(&declarer, json_object_get(header, "IMPORTED")) ||
        !add_audio(&declarer, json_object_get(header, "INPUTS")))
        return false;
    /* The header's inputs are declared anew, without those that the scene generates. */
    const struct pass declared = *pass;
    pass->input_count = 0;
    if (!declared.input_count && is_wanted(&declarer, "inputImage") &&
        !add_new_input(&declarer, "inputImage"))
        return false;
    for (int i = 0; i < declared.input_count; i++)
        if (!add_input(&declarer, declared.inputs[i]))
            return false;
    return add_shadertoy_inputs(&declarer) && add_own_samplers(&declarer);
}
