#include "pixel_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "interop.h"
#include "stream.h"

/* A new context may get the address of one that was destroyed, and give the buffer's name to one of
 * its own. A size that no other buffer is likely to have tells them apart. */
enum { SIZE_MARK = 1237 };

/* Only the thread on which `context` is current uses it. */
struct pixel_buffer {
    struct pixel_buffer *next;
    void *context;
    unsigned name; /* 0 if GL has none */
    int size, usage;
    struct interop interop;
    bool avoids_cuda; /* which has failed to share */
};

static struct pixel_buffer *find_buffer(farglass_stream *stream, void *context)
{
    struct pixel_buffer *buffer = stream->driving.buffers;
    while (buffer && buffer->context != context)
        buffer = buffer->next;
    if (buffer || !(buffer = calloc(1, sizeof *buffer)))
        return buffer;
    buffer->context = context;
    buffer->next = stream->driving.buffers;
    while (!atomic_compare_exchange_weak(&stream->driving.buffers, &buffer->next, buffer))
        continue;
    return buffer;
}

/* False if the buffer is not as this file left it. */
static bool bind_buffer(const struct gl *gl, const struct pixel_buffer *buffer)
{
    if (!gl->IsBuffer(buffer->name))
        return false;
    int size = 0, usage = 0;
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    gl->GetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_SIZE, &size);
    gl->GetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_USAGE, &usage);
    return size == buffer->size && usage == buffer->usage;
}

static void free_buffer(const struct gl *gl, struct pixel_buffer *buffer)
{
    if (bind_buffer(gl, buffer)) {
        interop_unregister(&buffer->interop);
        gl->DeleteBuffers(1, &buffer->name);
    }
    buffer->interop = (struct interop){0};
    buffer->name = 0;
}

static void avoid_cuda(farglass_stream *stream, struct pixel_buffer *buffer)
{
    say("%s: textures go through host memory, because CUDA cannot share them: %s", stream->name,
        farglass_error());
    buffer->avoids_cuda = true;
}

/* Leaves a buffer of at least `bytes` bound. */
static bool reserve_buffer(farglass_stream *stream, const struct gl *gl,
                           struct pixel_buffer *buffer, int bytes)
{
    if (bytes <= buffer->size - SIZE_MARK && bind_buffer(gl, buffer))
        return true;
    free_buffer(gl, buffer);
    const char *vendor = gl->GetString(GL_VENDOR);
    bool may_share = !buffer->avoids_cuda && vendor && strstr(vendor, "NVIDIA");
    buffer->size = bytes + SIZE_MARK;
    buffer->usage = may_share ? GL_STREAM_COPY : GL_STREAM_READ;
    gl->GenBuffers(1, &buffer->name);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    gl->BufferData(GL_PIXEL_PACK_BUFFER, buffer->size, NULL, buffer->usage);
    if (!bind_buffer(gl, buffer)) {
        gl->GetError();
        gl->DeleteBuffers(1, &buffer->name);
        buffer->name = 0;
        return false;
    }
    if (!may_share || interop_register(&buffer->interop, buffer->name))
        return true;
    avoid_cuda(stream, buffer);
    free_buffer(gl, buffer);
    return reserve_buffer(stream, gl, buffer, bytes);
}

struct pixel_buffer *pixel_buffer_bind(farglass_stream *stream, const struct gl *gl, int bytes)
{
    struct pixel_buffer *buffer = find_buffer(stream, gl->context);
    if (buffer && reserve_buffer(stream, gl, buffer, bytes))
        return buffer;
    fail(FARGLASS_ERROR_MEMORY, "there is no memory for a pixel buffer of %d bytes", bytes);
    return NULL;
}

bool pixel_buffer_map(farglass_stream *stream, const struct gl *gl, struct pixel_buffer *buffer,
                      farglass_array *array)
{
    struct interop *interop = &buffer->interop;
    if (interop->resource && (array->data = interop_map(interop))) {
        array->memory = FARGLASS_MEMORY_DEVICE;
        array->cuda_stream = interop->cuda_stream;
        return true;
    }
    if (interop->resource) {
        avoid_cuda(stream, buffer);
        interop_unregister(interop);
    }
    array->memory = FARGLASS_MEMORY_HOST;
    array->data = gl->MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, buffer->size, GL_MAP_READ_BIT);
    if (!array->data)
        fail(FARGLASS_ERROR_MEMORY, "glMapBufferRange: GL error 0x%x", gl->GetError());
    return array->data;
}

int pixel_buffer_unmap(const struct gl *gl, struct pixel_buffer *buffer)
{
    if (buffer->interop.resource)
        return interop_unmap(&buffer->interop) ? FARGLASS_OK : FARGLASS_ERROR_CUDA;
    return gl->UnmapBuffer(GL_PIXEL_PACK_BUFFER)
               ? FARGLASS_OK
               : fail(FARGLASS_ERROR_MEMORY, "GL lost the texture's pixels as they were read");
}

/* The buffer of a context that is not current goes when that context does. */
void pixel_buffers_free(farglass_stream *stream)
{
    const struct gl *gl = stream->driving.buffers ? gl_find() : NULL;
    for (struct pixel_buffer *buffer; (buffer = stream->driving.buffers); free(buffer)) {
        stream->driving.buffers = buffer->next;
        if (!gl || gl->context != buffer->context)
            continue;
        unsigned callers = gl_get(gl, GL_PIXEL_PACK_BUFFER_BINDING);
        free_buffer(gl, buffer);
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, callers);
    }
}
