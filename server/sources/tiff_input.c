#include "sources/tiff_input.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* Before version 4.5, libtiff has one handler for the whole process. */
static _Thread_local char complaint[256];

static void note_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    if (!complaint[0])
        vsnprintf(complaint, sizeof complaint, format, arguments);
}

static void install_handlers(void)
{
    TIFFSetErrorHandler(note_error);
    TIFFSetWarningHandler(NULL); /* private tags, mostly */
}

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t size)
{
    struct tiff_input *input = handle;
    if (input->position >= input->file->size)
        return 0;
    size_t count = MIN((size_t)size, input->file->size - input->position);
    memcpy(to, input->file->data + input->position, count);
    input->position += count;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    struct tiff_input *input = handle;
    uint64_t base = whence == SEEK_CUR   ? input->position
                    : whence == SEEK_END ? input->file->size
                                         : 0;
    return input->position = base + offset;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t measure(thandle_t handle)
{
    return ((struct tiff_input *)handle)->file->size;
}

static int map(thandle_t handle, void **base, toff_t *size)
{
    *base = ((struct tiff_input *)handle)->file->data;
    *size = measure(handle);
    return 1;
}

TIFF *tiff_input_open(struct tiff_input *input, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    complaint[0] = 0;
    /* "O" loads the table of strips only when it is needed, which makes passing a page cheap. */
    TIFF *tiff = TIFFClientOpen("TIFF", "rO", input, read_bytes, read_bytes, seek, close_nothing,
                                measure, map, NULL);
    if (!tiff)
        tiff_input_fail(error);
    return tiff;
}

bool tiff_input_fail(struct error *error)
{
    return FAIL(error, ERROR_BAD_FILE, "a truncated, damaged or unsupported TIFF: %s",
                complaint[0] ? complaint : "its data cannot be decoded");
}
