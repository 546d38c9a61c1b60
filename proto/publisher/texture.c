/* Shows a GL texture. GL copies it into a pixel buffer of the library's own, which is then shown
 * as device memory if CUDA can map it, and as host memory if not. The caller's texture is never
 * registered with CUDA, so it may be resized or deleted at any time.
 *
 * glGetError() would take the caller's errors too, so each GL call is checked by its effect. */
#include <stdlib.h>
#include <string.h>

#include "gl.h"
#include "interop.h"
#include "stream.h"

/* A new context may get the address of one that was destroyed, and give the buffer's name to one of
 * its own. A size that no other buffer is likely to have tells them apart. */
enum { SIZE_MARK = 1237, MOST_BYTES = INT_MAX - SIZE_MARK };

/* Only the thread on which `context` is current uses it. */
struct texture_reader {
    struct texture_reader *next;
    void *context;
    unsigned buffer; /* 0 if there is none */
    int size, usage;
    struct interop interop;
    bool avoids_cuda; /* which has failed to share */
};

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

static struct texture_reader *find_reader(farglass_stream *stream, void *context)
{
    struct texture_reader *reader = stream->driving.readers;
    while (reader && reader->context != context)
        reader = reader->next;
    if (reader || !(reader = calloc(1, sizeof *reader)))
        return reader;
    reader->context = context;
    reader->next = stream->driving.readers;
    while (!atomic_compare_exchange_weak(&stream->driving.readers, &reader->next, reader))
        continue;
    return reader;
}

/* False if the buffer is not as the reader left it. */
static bool bind_buffer(const struct gl *gl, const struct texture_reader *reader)
{
    if (!gl->IsBuffer(reader->buffer))
        return false;
    int size = 0, usage = 0;
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, reader->buffer);
    gl->GetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_SIZE, &size);
    gl->GetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_USAGE, &usage);
    return size == reader->size && usage == reader->usage;
}

static void free_buffer(const struct gl *gl, struct texture_reader *reader)
{
    if (bind_buffer(gl, reader)) {
        interop_unregister(&reader->interop);
        gl->DeleteBuffers(1, &reader->buffer);
    }
    reader->interop = (struct interop){0};
    reader->buffer = 0;
}

static void avoid_cuda(farglass_stream *stream, struct texture_reader *reader)
{
    say("%s: textures go through host memory, because CUDA cannot share them: %s", stream->name,
        farglass_error());
    reader->avoids_cuda = true;
}

/* Leaves a buffer of at least `bytes` bound. */
static bool reserve_buffer(farglass_stream *stream, const struct gl *gl,
                           struct texture_reader *reader, int bytes)
{
    if (bytes <= reader->size - SIZE_MARK && bind_buffer(gl, reader))
        return true;
    free_buffer(gl, reader);
    const char *vendor = gl->GetString(GL_VENDOR);
    bool may_share = !reader->avoids_cuda && vendor && strstr(vendor, "NVIDIA");
    reader->size = bytes + SIZE_MARK;
    reader->usage = may_share ? GL_STREAM_COPY : GL_STREAM_READ;
    gl->GenBuffers(1, &reader->buffer);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, reader->buffer);
    gl->BufferData(GL_PIXEL_PACK_BUFFER, reader->size, NULL, reader->usage);
    if (!bind_buffer(gl, reader)) {
        gl->GetError();
        gl->DeleteBuffers(1, &reader->buffer);
        reader->buffer = 0;
        return false;
    }
    if (!may_share || interop_register(&reader->interop, reader->buffer))
        return true;
    avoid_cuda(stream, reader);
    free_buffer(gl, reader);
    return reserve_buffer(stream, gl, reader, bytes);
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
static int show_rows(farglass_stream *stream, const struct transfer *transfer, const char *rows,
                     farglass_memory memory, void *cuda_stream)
{
    int64_t row = row_bytes(transfer);
    farglass_array array = {.data = rows + (transfer->height - 1) * row,
                            .type = transfer->element,
                            .rank = 3,
                            .shape = {transfer->height, transfer->width, transfer->channels},
                            .strides = {-row, row / transfer->width, transfer->element_bytes},
                            .has_strides = true,
                            .memory = memory,
                            .cuda_stream = cuda_stream};
    farglass_look look = {.layout = "HWC", .format = transfer->channels == 3 ? "rgb" : NULL};
    return farglass_show_array(stream, &array, &look);
}

static int show_buffer(farglass_stream *stream, const struct gl *gl, struct texture_reader *reader,
                       const struct transfer *transfer)
{
    struct interop *interop = &reader->interop;
    const void *rows = interop->resource ? interop_map(interop) : NULL;
    if (rows) {
        int status =
            show_rows(stream, transfer, rows, FARGLASS_MEMORY_DEVICE, interop->cuda_stream);
        return interop_unmap(interop) ? status : FARGLASS_ERROR_CUDA;
    }
    if (interop->resource) {
        avoid_cuda(stream, reader);
        interop_unregister(interop);
    }
    rows = gl->MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, row_bytes(transfer) * transfer->height,
                              GL_MAP_READ_BIT);
    if (!rows)
        return fail(FARGLASS_ERROR_MEMORY, "glMapBufferRange: GL error 0x%x", gl->GetError());
    int status = show_rows(stream, transfer, rows, FARGLASS_MEMORY_HOST, NULL);
    return gl->UnmapBuffer(GL_PIXEL_PACK_BUFFER)
               ? status
               : fail(FARGLASS_ERROR_MEMORY, "GL lost the texture's pixels as they were read");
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
    if (bytes <= 0 || bytes > MOST_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "texture %u has %d x %d pixels, and must have from "
                    "one pixel up to 2 GiB",
                    texture, transfer.width, transfer.height);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    struct texture_reader *reader = find_reader(stream, gl->context);
    if (!reader || !reserve_buffer(stream, gl, reader, (int)bytes))
        return fail(FARGLASS_ERROR_MEMORY, "there is no memory for a pixel buffer of %d bytes",
                    (int)bytes);
    if (!read_texture(gl, texture, &transfer))
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "OpenGL ES cannot read texture %u, as it cannot draw colours into its format",
                    texture);
    return show_buffer(stream, gl, reader, &transfer);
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

/* The buffer of a context that is not current goes when that context does. */
void texture_readers_free(farglass_stream *stream)
{
    const struct gl *gl = stream->driving.readers ? gl_find() : NULL;
    for (struct texture_reader *reader; (reader = stream->driving.readers); free(reader)) {
        stream->driving.readers = reader->next;
        if (!gl || gl->context != reader->context)
            continue;
        unsigned callers = gl_get(gl, GL_PIXEL_PACK_BUFFER_BINDING);
        free_buffer(gl, reader);
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, callers);
    }
}
