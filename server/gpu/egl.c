#include "gpu/egl.h"

#include <dlfcn.h>
#include <epoxy/egl.h>

#include "base/log.h"
#include "base/memory.h"

enum { MAX_DEVICES = 64 };

struct egl {
    EGLDisplay display;
    EGLContext context;
};

static bool check(bool ok, const char *function, struct error *error)
{
    return ok || FAIL(error, ERROR_GPU, "%s failed with EGL error 0x%x", function, eglGetError());
}

/* libepoxy ends the program when it cannot find a function, so look before any call. */
static bool check_libraries(struct error *error)
{
    if (!epoxy_has_egl() || !dlopen("libOpenGL.so.0", RTLD_LAZY))
        return FAIL(error, ERROR_UNAVAILABLE,
                    "EGL is not installed; install libegl1 and libopengl0");
    if (!epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        return FAIL(error, ERROR_UNAVAILABLE,
                    "EGL has no driver; install libegl-mesa0, or NVIDIA's with its 10_nvidia.json");
    return true;
}

static bool is_wanted(EGLDeviceEXT device, int cuda_index)
{
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    if (cuda_index < 0)
        return epoxy_extension_in_string(extensions, "EGL_MESA_device_software");
    EGLAttrib index;
    return epoxy_extension_in_string(extensions, "EGL_NV_device_cuda") &&
           eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &index) && index == cuda_index;
}

static bool find_device(int cuda_index, EGLDeviceEXT *device, struct error *error)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count;
    if (!check(eglQueryDevicesEXT(MAX_DEVICES, devices, &count), "eglQueryDevicesEXT", error))
        return false;
    for (int i = 0; i < count; i++) {
        *device = devices[i];
        if (is_wanted(*device, cuda_index))
            return true;
    }
    if (cuda_index == EGL_SOFTWARE_ONLY)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the GPU is full, and there is no software renderer; install libegl-mesa0 and "
                    "libgl1-mesa-dri");
    if (cuda_index != EGL_WITHOUT_CUDA)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "NVIDIA's EGL driver does not offer GPU %d. A container needs "
                    "NVIDIA_DRIVER_CAPABILITIES=compute,graphics,video,utility and "
                    "/usr/share/glvnd/egl_vendor.d/10_nvidia.json; a MIG slice has no OpenGL",
                    cuda_index);
    return count > 0 || FAIL(error, ERROR_UNAVAILABLE,
                             "EGL has no device; install libegl-mesa0 and libgl1-mesa-dri");
}

static bool open_display(struct egl *egl, EGLDeviceEXT device, struct error *error)
{
    egl->display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    return check(egl->display != EGL_NO_DISPLAY, "eglGetPlatformDisplayEXT", error) &&
           check(eglInitialize(egl->display, NULL, NULL), "eglInitialize", error);
}

/* Shares objects with egl->context, once there is one. */
static EGLContext enter_new_context(const struct egl *egl, struct error *error)
{
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_NONE,
    };
    if (!check(eglBindAPI(EGL_OPENGL_API), "eglBindAPI", error))
        return EGL_NO_CONTEXT;
    EGLContext context =
        eglCreateContext(egl->display, EGL_NO_CONFIG_KHR, egl->context, attributes);
    if (!check(context != EGL_NO_CONTEXT, "creating an OpenGL 4.5 context", error))
        return EGL_NO_CONTEXT;
    if (check(eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
              "eglMakeCurrent", error))
        return context;
    eglDestroyContext(egl->display, context);
    return EGL_NO_CONTEXT;
}

struct egl *egl_open(int cuda_index, struct error *error)
{
    struct egl *egl = NEW(struct egl);
    EGLDeviceEXT device = NULL;
    if (check_libraries(error) && find_device(cuda_index, &device, error) &&
        open_display(egl, device, error))
        egl->context = enter_new_context(egl, error);
    if (egl->context)
        return egl;
    free(egl);
    return NULL;
}

/* The display stays initialised: EGL gives every user of a device in the process the same one. */
void egl_close(struct egl *egl)
{
    egl_detach_thread(egl);
    free(egl);
}

bool egl_attach_thread(struct egl *egl, struct error *error)
{
    return enter_new_context(egl, error) != EGL_NO_CONTEXT;
}

void egl_detach_thread(struct egl *egl)
{
    EGLContext context = eglGetCurrentContext();
    if (context && (!eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) ||
                    !eglDestroyContext(egl->display, context) || !eglReleaseThread()))
        log_warn("cannot release an OpenGL context: EGL error 0x%x", eglGetError());
}
