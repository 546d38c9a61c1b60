/* Runs a kernel on the host's cores, whichever back end is in use. */
#pragma once

struct kernel;

/* Any thread may call it. It returns when the whole grid is done. */
void launch_on_host(const struct kernel *kernel, const void *arguments, int width, int height);
