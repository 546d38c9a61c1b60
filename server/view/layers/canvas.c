#include "view/layers/canvas.h"

#include <epoxy/gl.h>

#include "gpu/device.h"

enum { SAMPLES = 4 }; /* every OpenGL 4.5 has as many */

static GLuint attach_buffer(const struct canvas *canvas, GLenum attachment, GLenum format)
{
    GLuint buffer;
    glCreateRenderbuffers(1, &buffer);
    glNamedRenderbufferStorageMultisample(buffer, canvas->is_smooth ? SAMPLES : 0, format,
                                          canvas->width, canvas->height);
    glNamedFramebufferRenderbuffer(canvas->framebuffer, attachment, GL_RENDERBUFFER, buffer);
    return buffer;
}

static bool fit(struct canvas *canvas, struct gpu *gpu, const struct drawing *drawing,
                bool is_smooth, struct error *error)
{
    if (canvas->width == drawing->width && canvas->height == drawing->height)
        return true;
    canvas_release(canvas, gpu);
    size_t size = (size_t)drawing->width * drawing->height * (is_smooth ? 8 * SAMPLES : 4);
    if (!gpu_memory_claim(gpu, size, error))
        return false;
    *canvas = (struct canvas){is_smooth, drawing->width, drawing->height, .size = size};
    glCreateFramebuffers(1, &canvas->framebuffer);
    canvas->depth = attach_buffer(canvas, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    if (is_smooth) {
        canvas->samples = attach_buffer(canvas, GL_COLOR_ATTACHMENT0, GL_RGBA8);
        glCreateFramebuffers(1, &canvas->resolved);
    }
    if (gpu_check_gl("making a framebuffer for triangles", error))
        return true;
    canvas_release(canvas, gpu);
    return false;
}

static bool begin(const struct canvas *canvas, struct error *error)
{
    GLenum status = glCheckNamedFramebufferStatus(canvas->framebuffer, GL_DRAW_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE)
        return FAIL(error, ERROR_GPU, "OpenGL cannot draw triangles at %dx%d: status 0x%x",
                    canvas->width, canvas->height, status);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, canvas->framebuffer);
    glViewport(0, 0, canvas->width, canvas->height);
    glClearBufferfv(GL_DEPTH, 0, (float[]){1});
    glEnable(GL_DEPTH_TEST);
    return true;
}

static bool open_output(const struct pass_run *run, const struct drawing *drawing,
                        enum output output, GLuint *texture, struct error *error)
{
    return drawing_reserve(drawing, run, output, error) &&
           image_texture(run->outputs[output], ACCESS_WRITE, texture, error);
}

bool canvas_begin_picture(struct canvas *canvas, const struct pass_run *run,
                          const struct drawing *drawing, struct error *error)
{
    GLuint texture;
    if (!open_output(run, drawing, OUTPUT_COLOUR, &texture, error) ||
        !fit(canvas, run->gpu, drawing, true, error) || !begin(canvas, error))
        return false;
    glNamedFramebufferTexture(canvas->resolved, GL_COLOR_ATTACHMENT0, texture, 0);
    glClearBufferfv(GL_COLOR, 0, drawing->background);
    return true;
}

bool canvas_begin_data(struct canvas *canvas, const struct pass_run *run,
                       const struct drawing *drawing, struct error *error)
{
    if (!fit(canvas, run->gpu, drawing, false, error))
        return false;
    GLenum targets[OUTPUT_COUNT - 1];
    for (int i = 0; i < OUTPUT_COUNT - 1; i++) {
        GLuint texture = 0;
        if (drawing_wants(run, i + 1) && !open_output(run, drawing, i + 1, &texture, error))
            return false;
        glNamedFramebufferTexture(canvas->framebuffer, GL_COLOR_ATTACHMENT0 + i, texture, 0);
        targets[i] = texture ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
    }
    glNamedFramebufferDrawBuffers(canvas->framebuffer, OUTPUT_COUNT - 1, targets);
    if (!begin(canvas, error))
        return false;
    for (int i = 0; i < OUTPUT_COUNT - 1; i++)
        glClearBufferfv(GL_COLOR, i, (float[]){i + 1 == OUTPUT_FACE ? -1 : 0, 0, 0, 1});
    return true;
}

void canvas_end(struct canvas *canvas)
{
    glDisable(GL_DEPTH_TEST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    if (canvas->is_smooth)
        glBlitNamedFramebuffer(canvas->framebuffer, canvas->resolved, 0, 0, canvas->width,
                               canvas->height, 0, 0, canvas->width, canvas->height,
                               GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void canvas_release(struct canvas *canvas, struct gpu *gpu)
{
    if (canvas->framebuffer) {
        glDeleteFramebuffers(2, (GLuint[]){canvas->framebuffer, canvas->resolved});
        glDeleteRenderbuffers(2, (GLuint[]){canvas->depth, canvas->samples});
    }
    gpu_memory_return(gpu, canvas->size);
    *canvas = (struct canvas){0};
}
