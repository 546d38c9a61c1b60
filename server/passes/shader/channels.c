#include "passes/shader/channels.h"

#include <epoxy/gl.h>
#include <string.h>

#include "base/memory.h"

int channels_find(const struct channels *channels, const char *name)
{
    for (int i = 0; i < channels->count; i++)
        if (strcmp(channels->items[i].name, name) == 0)
            return i;
    return -1;
}

static struct image *source_of(const struct channel *channel, const struct pass_run *run)
{
    return channel->input >= 0 ? run->inputs[channel->input]
           : channel->target   ? channel->target->latest
                               : channel->imported;
}

static bool update_flipped(struct channel *channel, struct painter *painter, struct gpu *gpu,
                           struct image *image, struct error *error)
{
    if (channel->flipped_version == image->version)
        return true;
    if (!image_reserve(gpu, &channel->flipped, image->shape, error) ||
        !painter_copy(painter, channel->flipped, image, true, error))
        return false;
    channel->flipped_version = image->version;
    return true;
}

static bool find_stand_in(struct channel *channel, const struct pass_run *run, GLuint *texture,
                          struct error *error)
{
    const struct target *target = channel->target;
    struct shape shape = target ? target_shape(target, run->shape) : run->shape;
    if (channel->stand_in == PATTERN_BLACK && !(target && target->is_persistent))
        shape.width = shape.height = 1;
    struct pattern_request request = {
        .kind = channel->stand_in,
        .shape = shape,
        .variant = MAX(channel->input, 0),
        .has_mipmaps = channel->filter == FILTER_MIPMAP,
        .is_flipped = channel->is_flipped,
        .moment = run->moment,
    };
    struct pattern *pattern = &channel->pattern;
    if (!pattern_update(pattern, &request, error))
        return false;
    int depth = pattern->kind == PATTERN_VOLUME_NOISE ? pattern->depth : 1;
    memcpy(channel->size, (int[]){pattern->width, pattern->height, depth}, sizeof channel->size);
    *texture = pattern->texture;
    return true;
}

static bool find_texture(struct channel *channel, struct painter *painter,
                         const struct pass_run *run, GLuint *texture, struct error *error)
{
    if (channel->unsent.bytes) {
        if (!image_upload(run->gpu, &channel->imported, &channel->unsent, error))
            return false;
        bitmap_release(&channel->unsent);
    }
    struct image *image = source_of(channel, run);
    if (!image)
        return find_stand_in(channel, run, texture, error);
    if (!channel->target || channel->target->is_persistent) /* others need it in every frame */
        pattern_release(&channel->pattern);
    memcpy(channel->size, (int[]){image->shape.width, image->shape.height, 1},
           sizeof channel->size);
    if (!channel->is_sampled)
        return true;
    if (channel->is_flipped && !update_flipped(channel, painter, run->gpu, image, error))
        return false;
    return image_texture(channel->is_flipped ? channel->flipped : image,
                         channel->filter == FILTER_MIPMAP ? ACCESS_READ_MIPMAPS : ACCESS_READ,
                         texture, error);
}

/* Shadertoy's textures repeat, so what stands in for one does too. */
static void set_sampler(struct channel *channel)
{
    static const GLint minify[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
    if (!channel->sampler)
        glCreateSamplers(1, &channel->sampler);
    bool repeats = channel->pattern.texture && channel->stand_in != PATTERN_KEYBOARD &&
                   text_starts_with(channel->name, "iChannel");
    GLint wrap = channel->wrap ? (GLint)channel->wrap : repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE;
    glSamplerParameteri(channel->sampler, GL_TEXTURE_WRAP_S, wrap);
    glSamplerParameteri(channel->sampler, GL_TEXTURE_WRAP_T, wrap);
    glSamplerParameteri(channel->sampler, GL_TEXTURE_WRAP_R, wrap);
    glSamplerParameteri(channel->sampler, GL_TEXTURE_MIN_FILTER, minify[channel->filter]);
    glSamplerParameteri(channel->sampler, GL_TEXTURE_MAG_FILTER,
                        channel->filter == FILTER_NEAREST ? GL_NEAREST : GL_LINEAR);
    if (channel->stand_in == PATTERN_CUBE_NOISE)
        glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

bool channels_bind(struct channels *channels, struct painter *painter, const struct pass_run *run,
                   struct error *error)
{
    GLuint textures[MAX_CHANNELS] = {0}, samplers[MAX_CHANNELS] = {0};
    /* Asking for mip levels may replace a texture that two channels share, so those go first. */
    for (int filter = FILTER_MIPMAP; filter >= FILTER_NEAREST; filter--) {
        for (int i = 0; i < channels->count; i++) {
            struct channel *channel = &channels->items[i];
            if ((int)channel->filter != filter)
                continue;
            if (!find_texture(channel, painter, run, &textures[i], error))
                return false;
            set_sampler(channel);
            samplers[i] = channel->sampler;
        }
    }
    glBindTextures(0, channels->count, textures);
    glBindSamplers(0, channels->count, samplers);
    return true;
}

void channels_unbind(const struct channels *channels)
{
    glBindTextures(0, channels->count, NULL);
    glBindSamplers(0, channels->count, NULL);
}

void channels_release(struct channels *channels)
{
    for (struct channel *channel = channels->items; channel < channels->items + channels->count;
         channel++) {
        if (channel->sampler)
            glDeleteSamplers(1, &channel->sampler);
        pattern_release(&channel->pattern);
        bitmap_release(&channel->unsent);
        image_free(&channel->imported);
        image_free(&channel->flipped);
    }
}
