/* Shows a GL texture. GL copies it into a pixel buffer of the library's own, which is then shown
 * as device memory if CUDA can map it, and as host memory if not. The caller's texture is never
 * registered with CUDA, so it may be resized or deleted at any time.
 *
 * glGetError() would take the caller's errors too, so each GL call is checked by its effect. */
#include "pixel_buffer.h"
#include "stream.h"

/* How a texture is read. */
struct transfer {
    int width, height;
    int channels, channels_read;
    unsigned format, type;
    farglass_type element;
    int element_bytes;
};

static const unsigned pack_settings[] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS,
                                         GL_PACK_SKIP_PIXELS, GL_PACK_SWAP_BYTES};

/* All that this file changes. */
struct gl_state {
    int texture, buffer;
    int pack[COUNT_OF(pack_settings)];
};

static struct gl_state save_state(const struct gl *gl)
{
    struct gl_state state = {gl_get(gl, GL_TEXTURE_BINDING_2D),
                             gl_get(gl, GL_PIXEL_PACK_BUFFER_BINDING)};
    for (int i = 0; i < COUNT_OF(pack_settings) - gl->is_es; i++) /* ES swaps no bytes */
        state.pack[i] = gl_get(gl, pack_settings[i]);
    return state;
}

static void set_state(const struct gl *gl, const struct gl_state *state)
{
    gl->BindTexture(GL_TEXTURE_2D, state->texture);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, state->buffer);
    for (int i = 0; i < COUNT_OF(pack_settings) - gl->is_es; i++)
        gl->PixelStorei(pack_settings[i], state->pack[i]);
}

/* Of the bound texture. */
static int level_get(const struct gl *gl, unsigned name)
{
    int value = 0;
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, name, &value);
    return value;
}

static void set_type(struct transfer *transfer, unsigned type, farglass_type element, int bytes)
{
    transfer->type = type;
    transfer->element = element;
    transfer->element_bytes = bytes;
}

/* The narrowest type that holds the texture's values. ES has one type for each kind of value. */
static void choose_type(const struct gl *gl, int kind, int bits, struct transfer *transfer)
{
    if (kind == GL_UNSIGNED_NORMALIZED && (bits <= 8 || gl->is_es))
        set_type(transfer, GL_UNSIGNED_BYTE, FARGLASS_UINT8, 1);
    else if (kind == GL_UNSIGNED_NORMALIZED)
        set_type(transfer, GL_UNSIGNED_SHORT, FARGLASS_UINT16, 2);
    else if (kind == GL_UNSIGNED_INT)
        set_type(transfer, GL_UNSIGNED_INT, FARGLASS_UINT32, 4);
    else if (kind == GL_INT)
        set_type(transfer, GL_INT, FARGLASS_INT32, 4);
    else if (kind == GL_FLOAT && bits <= 16 && !gl->is_es)
        set_type(transfer, GL_HALF_FLOAT, FARGLASS_FLOAT16, 2);
    else
        set_type(transfer, GL_FLOAT, FARGLASS_FLOAT32, 4);
}

static struct transfer plan_transfer(const struct gl *gl)
{
    static const unsigned formats[2][5] = {
        {[1] = GL_RED, [2] = GL_RG, [4] = GL_RGBA},
        {[1] = GL_RED_INTEGER, [2] = GL_RG_INTEGER, [4] = GL_RGBA_INTEGER}};
    struct transfer transfer = {level_get(gl, GL_TEXTURE_WIDTH), level_get(gl, GL_TEXTURE_HEIGHT)};
    int kind = level_get(gl, GL_TEXTURE_RED_TYPE);
    choose_type(gl, kind, level_get(gl, GL_TEXTURE_RED_SIZE), &transfer);
    transfer.channels = level_get(gl, GL_TEXTURE_BLUE_SIZE)    ? 3
                        : level_get(gl, GL_TEXTURE_GREEN_SIZE) ? 2
                                                               : 1;
    transfer.channels_read = transfer.channels == 3 || gl->is_es ? 4 : transfer.channels;
    transfer.format =
        level_get(gl, GL_TEXTURE_DEPTH_SIZE)
            ? GL_DEPTH_COMPONENT
            : formats[kind == GL_INT || kind == GL_UNSIGNED_INT][transfer.channels_read];
    return transfer;
}

static int64_t row_bytes(const struct transfer *transfer)
{
    return (int64_t)transfer->width * transfer->channels_read * transfer->element_bytes;
}

/* ES has no glGetTexImage(). */
static bool read_through_framebuffer(const struct gl *gl, unsigned texture,
                                     const struct transfer *transfer)
{
    unsigned framebuffer, callers = gl_get(gl, GL_READ_FRAMEBUFFER_BINDING);
    gl->GenFramebuffers(1, &framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    bool is_readable = gl->CheckFramebufferStatus(GL_READ_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    if (is_readable)
        gl->ReadPixels(0, 0, transfer->width, transfer->height, transfer->format, transfer->type,
                       NULL);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, callers);
    gl->DeleteFramebuffers(1, &framebuffer);
    return is_readable;
}

/* From the bound texture into the bound buffer. */
static bool read_texture(const struct gl *gl, unsigned texture, const struct transfer *transfer)
{
    if (gl->has_barriers) /* a compute shader may have written it */
        gl->MemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
    if (gl->is_es)
        return read_through_framebuffer(gl, texture, transfer);
    gl->GetTexImage(GL_TEXTURE_2D, 0, transfer->format, transfer->type, NULL);
    return true;
}

/* The strides put the last row first, and leave alpha out. */
static int show_buffer(farglass_stream *stream, const struct gl *gl, struct pixel_buffer *buffer,
                       const struct transfer *transfer)
{
    int64_t row = row_bytes(transfer);
    farglass_array array = {.type = transfer->element,
                            .rank = 3,
                            .shape = {transfer->height, transfer->width, transfer->channels},
                            .strides = {-row, row / transfer->width, transfer->element_bytes},
                            .has_strides = true};
    if (!pixel_buffer_map(stream, gl, buffer, &array))
        return FARGLASS_ERROR_MEMORY;
    array.data = (const char *)array.data + (transfer->height - 1) * row;
    farglass_look look = {.layout = "HWC", .format = transfer->channels == 3 ? "rgb" : NULL};
    int shown = farglass_show_array(stream, &array, &look);
    int unmapped = pixel_buffer_unmap(gl, buffer);
    return unmapped == FARGLASS_OK ? shown : unmapped;
}

static int show_texture(farglass_stream *stream, const struct gl *gl, unsigned texture)
{
    set_state(gl, &(struct gl_state){(int)texture, .pack = {1}});
    if ((unsigned)gl_get(gl, GL_TEXTURE_BINDING_2D) != texture) {
        gl->GetError();
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "texture %u is no GL_TEXTURE_2D; blit or resolve it into one", texture);
    }
    struct transfer transfer = plan_transfer(gl);
    int64_t bytes = row_bytes(&transfer) * transfer.height;
    if (bytes <= 0 || bytes > PIXEL_BUFFER_MOST_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "texture %u has %d x %d pixels, and must have from "
                    "one pixel up to 2 GiB",
                    texture, transfer.width, transfer.height);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    struct pixel_buffer *buffer = pixel_buffer_bind(stream, gl, (int)bytes);
    if (!buffer)
        return FARGLASS_ERROR_MEMORY;
    if (!read_texture(gl, texture, &transfer))
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "OpenGL ES cannot read texture %u, as it cannot draw colours into its format",
                    texture);
    return show_buffer(stream, gl, buffer, &transfer);
}

int farglass_show_texture(farglass_stream *stream, unsigned texture)
{
    if (!stream)
        return fail(FARGLASS_ERROR_ARGUMENT, "the stream is NULL");
    if (stream->is_forked)
        return FARGLASS_OK;
    const struct gl *gl = gl_find();
    if (!gl)
        return FARGLASS_ERROR_ARGUMENT;
    if (!gl->IsTexture(texture))
        return fail(FARGLASS_ERROR_ARGUMENT, "%u is no texture of this thread's GL context",
                    texture);
    struct gl_state callers = save_state(gl);
    int status = show_texture(stream, gl, texture);
    set_state(gl, &callers);
    return status;
}
