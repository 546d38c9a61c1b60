/* Headless OpenGL 4.5 on EGL's device platform. */
#pragma once

#include "base/error.h"

enum { EGL_WITHOUT_CUDA = -1, EGL_SOFTWARE_ONLY = -2 };

struct egl;

/* Opens the EGL device that is this CUDA device, and makes a context current. EGL_WITHOUT_CUDA
 * takes the software renderer, or any device if there is none. EGL_SOFTWARE_ONLY is for when the
 * GPU has no memory to spare. */
struct egl *egl_open(int cuda_index, struct error *error);
void egl_close(struct egl *egl);

bool egl_attach_thread(struct egl *egl, struct error *error);
void egl_detach_thread(struct egl *egl);
