#include "view/layers/vertex_buffer.h"

#include <epoxy/gl.h>

#include "gpu/device.h"

#if FARGLASS_CUDA
#include "gpu/cuda_api.h"

static void *map_shared(struct vertex_buffer *buffer, struct gpu *gpu, struct error *error)
{
    CUgraphicsResource resource = buffer->resource;
    if (!resource && !CUDA(error, cuGraphicsGLRegisterBuffer, &resource, buffer->name,
                           CU_GRAPHICS_REGISTER_FLAGS_NONE))
        return NULL;
    buffer->resource = resource;
    if (!CUDA(error, cuGraphicsMapResources, 1, &resource, cuda_stream(gpu)))
        return NULL;
    CUdeviceptr pointer;
    size_t size;
    if (CUDA(error, cuGraphicsResourceGetMappedPointer, &pointer, &size, resource))
        return (void *)pointer;
    CUDA(NULL, cuGraphicsUnmapResources, 1, &resource, cuda_stream(gpu));
    return NULL;
}
#endif

static bool create(struct vertex_buffer *buffer, struct gpu *gpu, size_t size, struct error *error)
{
    vertex_buffer_free(buffer, gpu);
    if (!gpu_memory_claim(gpu, size, error))
        return false;
    buffer->size = size;
    glCreateBuffers(1, &buffer->name);
    glNamedBufferStorage(buffer->name, (GLsizeiptr)size, NULL, GL_DYNAMIC_STORAGE_BIT);
    glClearNamedBufferData(buffer->name, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    if (gpu_check_gl("making a vertex buffer", error))
        return true;
    vertex_buffer_free(buffer, gpu);
    return false;
}

void *vertex_buffer_map(struct vertex_buffer *buffer, struct gpu *gpu, size_t size,
                        struct error *error)
{
    if (size != buffer->size && !create(buffer, gpu, size, error))
        return NULL;
#if FARGLASS_CUDA
    if (gpu_info(gpu)->shares_textures)
        return map_shared(buffer, gpu, error);
#endif
    return gpu_buffer_reserve(gpu, &buffer->twin, size, ON_HOST, error) ? buffer->twin.data : NULL;
}

bool vertex_buffer_unmap(struct vertex_buffer *buffer, struct gpu *gpu, struct error *error)
{
#if FARGLASS_CUDA
    CUgraphicsResource resource = buffer->resource;
    if (resource)
        return CUDA(error, cuGraphicsUnmapResources, 1, &resource, cuda_stream(gpu));
#endif
    if (!gpu_wait(gpu, error))
        return false;
    glNamedBufferSubData(buffer->name, 0, (GLsizeiptr)buffer->size, buffer->twin.data);
    return gpu_check_gl("uploading vertices", error);
}

void vertex_buffer_free(struct vertex_buffer *buffer, struct gpu *gpu)
{
#if FARGLASS_CUDA
    if (buffer->resource)
        CUDA(NULL, cuGraphicsUnregisterResource, buffer->resource);
#endif
    if (buffer->name)
        glDeleteBuffers(1, &buffer->name);
    gpu_buffer_free(gpu, &buffer->twin);
    gpu_memory_return(gpu, buffer->size);
    *buffer = (struct vertex_buffer){0};
}

/* The CPU back end would share the bytes, which the next frame writes again. */
struct blob *vertices_download(struct gpu *gpu, struct vertices vertices, struct error *error)
{
    size_t size = vertices.count * sizeof(vec4);
    if (gpu_info(gpu)->backend != BACKEND_CUDA)
        return blob_copy(vertices.data, size, error);
    struct blob *memory = blob_wrap(vertices.data, size, NULL, NULL);
    struct blob *copy = gpu_download(gpu, memory, error);
    blob_unref(memory);
    return copy;
}
