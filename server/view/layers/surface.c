#include "view/layers/surface.h"

#include <epoxy/gl.h>

#include "gpu/device.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "gpu/program.h"
#include "view/layers/bounds.h"
#include "view/layers/canvas.h"
#include "view/layers/vertex_buffer.h"

#define SHADER_PATH "server/view/layers/surface.glsl"

/* The vertex buffer holds the bounds, the vertices from here on, and then their normals. */
enum { VERTICES_START = 256, VERTEX_BYTES = 16, NORMAL_BYTES = 12 };
_Static_assert(sizeof(struct bounds) <= VERTICES_START, "the bounds end before the vertices");

/* The locations in surface.glsl. */
enum { AXES, LENS = 3, PICK, COLOURING, SHADING, IS_FLAT, HAS_FACES };
enum { POSITION, FOURTH, NORMAL };

struct surface {
    struct gpu *gpu;
    GLuint picture_program, data_program;
    struct canvas picture, data;
    struct vertex_buffer vertices;
    GLuint vertex_array, palette, indices, faces, face_texture;
    size_t triangle_count, triangle_bytes;
};

static struct program_stage stage_of(GLenum type, const char *name)
{
    char *code =
        text_format("#version 450\n#define %s\nconst int COLOUR_PACKED = %d, COLOUR_BY_VALUE = %d, "
                    "COLOUR_BY_HEIGHT = %d, PALETTE_SIZE = %d;\n"
                    "const uint PLAIN_COLOUR = %du, NO_VALUE_COLOUR = %du;\n#line 1\n%s",
                    name, COLOUR_PACKED, COLOUR_BY_VALUE, COLOUR_BY_HEIGHT, PALETTE_SIZE,
                    PLAIN_COLOUR, NO_VALUE_COLOUR, embedded_find(SHADER_PATH)->data);
    return (struct program_stage){type, code, .path = SHADER_PATH};
}

static bool build_programs(struct surface *surface, struct error *error)
{
    struct program_stage stages[] = {
        stage_of(GL_FRAGMENT_SHADER, "PICTURE"), stage_of(GL_VERTEX_SHADER, "VERTEX"),
        stage_of(GL_GEOMETRY_SHADER, "TRIANGLE"), stage_of(GL_FRAGMENT_SHADER, "DATA")};
    bool ok = (surface->picture_program = program_build(stages, 2, error)) &&
              (surface->data_program = program_build(stages + 1, 3, error));
    for (int i = 0; i < COUNT_OF(stages); i++)
        free((char *)stages[i].code);
    glFinish();
    return ok;
}

bool surface_offer(struct surface **surface, struct pass *pass, struct gpu *gpu,
                   enum initial_draw draw, struct error *error)
{
    struct error why;
    if (!gpu_require_gl(gpu, &why)) {
        if (draw != STARTS_AS_POINTS)
            pass_add_notice(pass, "drawing points in place of a surface: %s", why.message);
        return drawing_declare(pass, STARTS_AS_POINTS, error);
    }
    *surface = NEW(struct surface);
    (*surface)->gpu = gpu;
    return build_programs(*surface, error) && drawing_declare(pass, draw, error);
}

static void free_triangles(struct surface *surface)
{
    glDeleteTextures(1, &surface->face_texture);
    glDeleteBuffers(2, (GLuint[]){surface->indices, surface->faces});
    gpu_memory_return(surface->gpu, surface->triangle_bytes);
    surface->face_texture = surface->indices = surface->faces = 0;
    surface->triangle_count = surface->triangle_bytes = 0;
}

void surface_close(struct surface *surface)
{
    if (!surface)
        return;
    free_triangles(surface);
    vertex_buffer_free(&surface->vertices, surface->gpu);
    canvas_release(&surface->picture, surface->gpu);
    canvas_release(&surface->data, surface->gpu);
    glDeleteVertexArrays(1, &surface->vertex_array);
    glDeleteTextures(1, &surface->palette);
    glDeleteProgram(surface->picture_program);
    glDeleteProgram(surface->data_program);
    free(surface);
}

static GLuint buffer_of(const uint32_t *words, size_t count)
{
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)(count * sizeof *words), words, 0);
    return buffer;
}

bool surface_set_triangles(struct surface *surface, const uint32_t *indices, const uint32_t *faces,
                           size_t count, struct error *error)
{
    free_triangles(surface);
    if (count > SURFACE_MAX_TRIANGLES)
        return FAIL(error, ERROR_LIMIT, "%zu triangles are past the limit of %d; set draw=points",
                    count, SURFACE_MAX_TRIANGLES);
    size_t bytes = count * (faces ? 4 : 3) * sizeof *indices;
    if (!gpu_memory_claim(surface->gpu, bytes, error))
        return false;
    surface->triangle_count = count;
    surface->triangle_bytes = bytes;
    surface->indices = buffer_of(indices, 3 * count);
    if (faces) {
        surface->faces = buffer_of(faces, count);
        glCreateTextures(GL_TEXTURE_BUFFER, 1, &surface->face_texture);
        glTextureBuffer(surface->face_texture, GL_R32UI, surface->faces);
    }
    return gpu_check_gl("uploading triangles", error);
}

/* Vertex arrays are not shared between contexts, so this waits for the render thread. */
static void create_objects(struct surface *surface)
{
    glCreateVertexArrays(1, &surface->vertex_array);
    GLuint array = surface->vertex_array;
    glVertexArrayAttribFormat(array, POSITION, 3, GL_FLOAT, GL_FALSE, 0);
    glVertexArrayAttribIFormat(array, FOURTH, 1, GL_UNSIGNED_INT, 3 * sizeof(float));
    glVertexArrayAttribBinding(array, FOURTH, POSITION);
    glVertexArrayAttribFormat(array, NORMAL, 3, GL_FLOAT, GL_FALSE, 0);
    for (int i = POSITION; i <= NORMAL; i++)
        glEnableVertexArrayAttrib(array, i);

    glCreateTextures(GL_TEXTURE_1D, 1, &surface->palette);
    glTextureStorage1D(surface->palette, 1, GL_RGBA8, PALETTE_SIZE);
    glTextureParameteri(surface->palette, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
}

bool surface_write(struct surface *surface, const struct pass_run *run, int vertex_count,
                   enum paint paint, surface_writer *write, void *context, struct error *error)
{
    size_t count = vertex_count;
    size_t normals_start = VERTICES_START + count * VERTEX_BYTES;
    uint8_t *bytes = vertex_buffer_map(&surface->vertices, run->gpu,
                                       normals_start + count * NORMAL_BYTES, error);
    if (!bytes)
        return false;
    struct surface_memory memory = {{bytes + VERTICES_START, vertex_count},
                                    (float *)(bytes + normals_start),
                                    (struct bounds *)bytes};
    bool ok = write(context, run, &memory, error) &&
              bounds_measure(run, memory.vertices, paint, memory.bounds, error);
    struct error later;
    if (!vertex_buffer_unmap(&surface->vertices, run->gpu, ok ? error : &later) || !ok)
        return false;

    if (!surface->vertex_array)
        create_objects(surface);
    GLuint array = surface->vertex_array, buffer = surface->vertices.name;
    glVertexArrayVertexBuffer(array, POSITION, buffer, VERTICES_START, VERTEX_BYTES);
    glVertexArrayVertexBuffer(array, NORMAL, buffer, (GLintptr)normals_start, NORMAL_BYTES);
    return gpu_check_gl("describing vertices", error);
}

struct blob *surface_download(struct surface *surface, int count, struct error *error)
{
    uint8_t *bytes =
        vertex_buffer_map(&surface->vertices, surface->gpu, surface->vertices.size, error);
    if (!bytes)
        return NULL;
    struct error later;
    struct blob *copy =
        vertices_download(surface->gpu, (struct vertices){bytes + VERTICES_START, count}, error);
    if (vertex_buffer_unmap(&surface->vertices, surface->gpu, copy ? error : &later))
        return copy;
    blob_unref(copy);
    return NULL;
}

/* A uniform that a program does not use has no location. */
static void set_shared_uniforms(const struct drawing *drawing)
{
    const struct camera *camera = &drawing->camera;
    glUniformMatrix3x4fv(AXES, 1, GL_FALSE, &camera->axes[0][0]);
    glUniform4f(LENS, 2 * camera->focal_length / (float)drawing->width,
                2 * camera->focal_length / (float)drawing->height, camera->near, camera->far);
    glUniform1i(IS_FLAT, drawing->is_flat);
}

static void draw_triangles(const struct surface *surface)
{
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, surface->vertices.name, 0, VERTICES_START);
    glVertexArrayElementBuffer(surface->vertex_array, surface->indices);
    glBindVertexArray(surface->vertex_array);
    glEnable(GL_CLIP_DISTANCE0);
    glDrawElements(GL_TRIANGLES, (GLsizei)(3 * surface->triangle_count), GL_UNSIGNED_INT, NULL);
    glDisable(GL_CLIP_DISTANCE0);
    glBindVertexArray(0);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, 0);
}

static bool draw_picture(struct surface *surface, const struct pass_run *run,
                         const struct drawing *drawing, struct error *error)
{
    if (!canvas_begin_picture(&surface->picture, run, drawing, error))
        return false;
    glTextureSubImage1D(surface->palette, 0, 0, PALETTE_SIZE, GL_RGBA, GL_UNSIGNED_BYTE,
                        drawing->palette);
    glBindTextureUnit(0, surface->palette);
    glBindSampler(0, 0);
    glUseProgram(surface->picture_program);
    set_shared_uniforms(drawing);
    bool is_by_height = drawing->colouring == COLOUR_BY_HEIGHT;
    glUniform2f(PICK, is_by_height ? (float)drawing->camera.up_axis : 3,
                is_by_height ? drawing->camera.up_sign : 1);
    glUniform1i(COLOURING, drawing->colouring);
    glUniform1f(SHADING, drawing->shading);
    draw_triangles(surface);
    canvas_end(&surface->picture);
    return true;
}

static bool draw_data(struct surface *surface, const struct pass_run *run,
                      const struct drawing *drawing, struct error *error)
{
    if (!canvas_begin_data(&surface->data, run, drawing, error))
        return false;
    if (surface->face_texture)
        glBindTextureUnit(1, surface->face_texture);
    glUseProgram(surface->data_program);
    set_shared_uniforms(drawing);
    glUniform1i(HAS_FACES, surface->face_texture != 0);
    draw_triangles(surface);
    canvas_end(&surface->data);
    return true;
}

bool surface_draw(struct surface *surface, const struct pass_run *run,
                  const struct drawing *drawing, struct error *error)
{
    bool wants_data = run->wanted_outputs >> 1;
    return draw_picture(surface, run, drawing, error) &&
           (!wants_data || draw_data(surface, run, drawing, error)) &&
           gpu_check_gl("drawing triangles", error);
}
