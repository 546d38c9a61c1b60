/* An OpenGL program with no window, which takes all of its viewer's input. Drag or hold the arrow
 * keys to turn the torus, use the wheel to come closer, and press R to start again.
 *
 *     cc torus.c -o torus $(pkg-config --cflags --libs farglass epoxy) -lm && ./torus
 */
#include <epoxy/egl.h>
#include <farglass.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The corners of 96 x 48 quads come from their index, so there is no vertex buffer. */
enum { VERTICES = 96 * 48 * 6 };

static const char *const vertex_shader =
    "#version 450\n"
    "layout(location = 0) uniform vec4 view; // yaw, pitch, distance, aspect\n"
    "out vec3 normal, tint;\n"
    "mat2 turn(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }\n"
    "vec3 pose(vec3 p) { p.xz *= turn(view.x); p.yz *= turn(view.y); return p; }\n"
    "void main() {\n"
    "    int quad = gl_VertexID / 6, corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexID % 6];\n"
    "    vec2 a = 6.283185 * vec2(quad % 96 + corner % 2, quad / 96 + corner / 2) / vec2(96, 48);\n"
    "    vec3 ring = vec3(cos(a.x), 0, sin(a.x)), n = ring * cos(a.y) + vec3(0, sin(a.y), 0);\n"
    "    vec3 p = pose(ring + 0.4 * n) - vec3(0, 0, view.z);\n"
    "    normal = pose(n);\n"
    "    tint = 0.6 + 0.4 * cos(a.x + vec3(0, 2, 4));\n"
    "    gl_Position = vec4(2.5 * p.x / view.w, 2.5 * p.y, -p.z - 0.2, -p.z);\n"
    "}\n";

static const char *const fragment_shader =
    "#version 450\n"
    "in vec3 normal, tint;\n"
    "out vec4 colour;\n"
    "void main() {\n"
    "    float light = max(dot(normalize(normal), vec3(0.3, 0.6, 0.74)), 0);\n"
    "    colour = vec4(tint * (0.3 + 0.7 * light) + 0.4 * pow(light, 60), 1);\n"
    "}\n";

static const char *const arrows[] = {"ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"};

struct view {
    float yaw, pitch, distance;
};

static const struct view start = {0, -0.7f, 5};

static void check(bool ok, const char *problem)
{
    if (!ok) {
        fprintf(stderr, "torus: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

static bool open_device(EGLDeviceEXT device)
{
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                     EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static void open_gl(void)
{
    EGLDeviceEXT devices[16];
    EGLint count = 0, i = 0;
    check(eglQueryDevicesEXT(16, devices, &count), "EGL lists no devices");
    while (i < count && !open_device(devices[i]))
        i++;
    check(i < count, "no device has OpenGL 4.5");

    GLuint pipeline, vertex_array, framebuffer;
    GLuint vertex = glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex_shader);
    GLuint fragment = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment_shader);
    glCreateProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, vertex);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragment);
    glActiveShaderProgram(pipeline, vertex);
    glBindProgramPipeline(pipeline);
    glCreateVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glCreateFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glEnable(GL_DEPTH_TEST);
    glClearColor(0.06f, 0.06f, 0.08f, 1);
    check(glGetError() == GL_NO_ERROR, "the shaders do not compile");
}

/* Gives the framebuffer a new colour and depth texture. */
static void resize(GLuint textures[2], int width, int height)
{
    glDeleteTextures(2, textures);
    glCreateTextures(GL_TEXTURE_2D, 2, textures);
    glTextureStorage2D(textures[0], 1, GL_RGBA8, width, height);
    glTextureStorage2D(textures[1], 1, GL_DEPTH_COMPONENT24, width, height);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, textures[0], 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, textures[1], 0);
    glViewport(0, 0, width, height);
}

static void steer(struct view *view, bool is_held[4], const farglass_event *event)
{
    if (event->type == FARGLASS_WHEEL)
        view->distance = fminf(fmaxf(view->distance * expf(event->delta / 800), 2), 40);
    if (event->type == FARGLASS_MOVE && event->pressed) {
        view->yaw += event->dx / 200;
        view->pitch -= event->dy / 200;
    }
    if (event->type == FARGLASS_KEYDOWN && strcmp(event->key, "KeyR") == 0)
        *view = start;
    for (int i = 0; i < 4; i++)
        if (strcmp(event->key, arrows[i]) == 0)
            is_held[i] = event->type == FARGLASS_KEYDOWN;
}

int main(void)
{
    open_gl();
    farglass_stream *stream = farglass_open("torus", &(farglass_options){.capture = true});
    check(stream, farglass_error());
    struct view view = start;
    GLuint textures[2] = {0};
    bool is_held[4] = {0};
    for (float aspect = 1;;) {
        /* At rest it sleeps until something happens. The first event is always a resize. */
        bool is_turning = memchr(is_held, true, sizeof is_held);
        if (!farglass_await_events(stream, is_turning ? 16 : 1000) && !is_turning)
            continue;
        for (farglass_event event; farglass_events(stream, &event, 1);) {
            steer(&view, is_held, &event);
            if (event.type == FARGLASS_RESIZE) {
                resize(textures, (int)event.x, (int)event.y);
                aspect = event.x / event.y;
            }
        }
        view.yaw += 0.03f * (float)(is_held[1] - is_held[0]);
        view.pitch += 0.03f * (float)(is_held[2] - is_held[3]);

        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glUniform4f(0, view.yaw, view.pitch, view.distance, aspect);
        glDrawArrays(GL_TRIANGLES, 0, VERTICES);
        check(glGetError() == GL_NO_ERROR, "drawing failed");
        check(farglass_show_texture(stream, textures[0]) == 0, farglass_error());
    }
}
