#include "passes/shader/painter.h"

#include <epoxy/gl.h>

#include "base/memory.h"

static GLuint attach(struct painter *painter, int which, GLuint texture)
{
    if (!painter->framebuffers[0])
        glCreateFramebuffers(COUNT_OF(painter->framebuffers), painter->framebuffers);
    glNamedFramebufferTexture(painter->framebuffers[which], GL_COLOR_ATTACHMENT0, texture, 0);
    return painter->framebuffers[which];
}

static void dispatch(GLuint texture, struct shape shape)
{
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, image_gl_format(shape));
    glDispatchCompute(howmany(shape.width, GROUP_WIDTH), howmany(shape.height, GROUP_HEIGHT), 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                    GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
}

/* Farglass's own vertex shader covers the picture with one triangle; a user's gets four corners. */
static void rasterise(struct painter *painter, GLuint texture, struct shape shape)
{
    if (!painter->vertex_array)
        glCreateVertexArrays(1, &painter->vertex_array);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, attach(painter, 0, texture));
    glBindVertexArray(painter->vertex_array);
    glViewport(0, 0, shape.width, shape.height);
    if (painter->has_vertex_shader && !painter->keeps_discarded)
        glClearBufferfv(GL_COLOR, 0, (GLfloat[4]){0});
    glDrawArrays(GL_TRIANGLE_STRIP, 0, painter->has_vertex_shader ? 4 : 3);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

bool painter_draw(struct painter *painter, struct image *target, struct error *error)
{
    GLuint texture;
    if (!image_texture(target, painter->keeps_discarded ? ACCESS_UPDATE : ACCESS_WRITE, &texture,
                       error))
        return false;
    glUseProgram(painter->program);
    if (painter->is_compute)
        dispatch(texture, target->shape);
    else
        rasterise(painter, texture, target->shape);
    return gpu_check_gl("running a shader", error);
}

bool painter_copy(struct painter *painter, struct image *to, struct image *from, bool upside_down,
                  struct error *error)
{
    GLuint source, target;
    if (!image_texture(from, ACCESS_READ, &source, error) ||
        !image_texture(to, ACCESS_WRITE, &target, error))
        return false;
    struct shape in = from->shape, out = to->shape;
    bool is_scaled = in.width != out.width || in.height != out.height;
    glBlitNamedFramebuffer(attach(painter, 1, source), attach(painter, 0, target), 0, 0, in.width,
                           in.height, 0, upside_down ? out.height : 0, out.width,
                           upside_down ? 0 : out.height, GL_COLOR_BUFFER_BIT,
                           is_scaled ? GL_LINEAR : GL_NEAREST);
    return gpu_check_gl("copying a picture", error);
}

void painter_release(struct painter *painter)
{
    if (painter->program)
        glDeleteProgram(painter->program);
    if (painter->framebuffers[0])
        glDeleteFramebuffers(COUNT_OF(painter->framebuffers), painter->framebuffers);
    if (painter->vertex_array)
        glDeleteVertexArrays(1, &painter->vertex_array);
    *painter = (struct painter){0};
}
