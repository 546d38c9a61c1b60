#include "gl.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

static const struct window_system {
    const char *library, *get_context, *get_function;
} window_systems[] = {
    {"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
    {"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddressARB"},
    {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"},
    {"libOSMesa.so.8", "OSMesaGetCurrentContext", "OSMesaGetProcAddress"},
};

/* Those of the window system that this thread used last. */
static _Thread_local struct {
    void *(*get_context)(void);
    struct gl gl;
} found;

/* It loads nothing: a program that has a context has loaded its window system. */
static bool try_window_system(const struct window_system *system)
{
    void *library = dlopen(system->library, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        return false;
    void *(*get_context)(void) = dlsym(library, system->get_context);
    void *(*get_function)(const char *) = dlsym(library, system->get_function);
    if (!get_context || !get_function || !get_context()) {
        dlclose(library);
        return false;
    }
    found.get_context = get_context; /* so the library stays open */
#define X(result, name, parameters) found.gl.name = get_function("gl" #name);
    GL_FUNCTIONS(X)
#undef X
    return true;
}

static bool read_version(struct gl *gl)
{
    static const char es[] = "OpenGL ES ";
    const char *text = gl->GetString ? gl->GetString(GL_VERSION) : NULL;
    text = text ? text : "";
    gl->is_es = strncmp(text, es, strlen(es)) == 0;
    char *end;
    long version = 10 * strtol(text + (gl->is_es ? strlen(es) : 0), &end, 10);
    version += *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    gl->has_barriers = gl->is_es || version >= 42;
    if (version >= (gl->is_es ? 31 : 30))
        return true;
    fail(FARGLASS_ERROR_ARGUMENT,
         "showing a texture needs OpenGL 3.0 or OpenGL ES 3.1, and the "
         "context is \"%s\"",
         text);
    return false;
}

const struct gl *gl_find(void)
{
    bool is_found = found.get_context && found.get_context();
    for (int i = 0; !is_found && i < COUNT_OF(window_systems); i++)
        is_found = try_window_system(&window_systems[i]);
    if (!is_found) {
        fail(FARGLASS_ERROR_ARGUMENT, "this thread has no current GL context");
        return NULL;
    }
    found.gl.context = found.get_context();
    return read_version(&found.gl) ? &found.gl : NULL;
}
