#include "sources/tiff/library.h"

#include <pthread.h>
#include <stdio.h>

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

static tmsize_t read_bytes(thandle_t context, void *to, tmsize_t size)
{
    struct tiff_handle *handle = context;
    int64_t count = input_read_some(handle->input, handle->position, size, to, &handle->failure);
    handle->position += MAX(count, 0);
    return MAX(count, 0);
}

static toff_t measure(thandle_t context)
{
    return ((struct tiff_handle *)context)->input->size;
}

static toff_t seek(thandle_t context, toff_t offset, int whence)
{
    struct tiff_handle *handle = context;
    uint64_t base = whence == SEEK_CUR   ? handle->position
                    : whence == SEEK_END ? measure(handle)
                                         : 0;
    return handle->position = base + offset;
}

static int close_nothing(UNUSED thandle_t context)
{
    return 0;
}

bool tiff_handle_open(struct tiff_handle *handle, struct input *input, uint64_t offset,
                      struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    complaint[0] = 0;
    *handle = (struct tiff_handle){.input = input};
    /* "h" reads the header alone, and "m" maps nothing. */
    handle->tiff = TIFFClientOpen("TIFF", "rhm", handle, read_bytes, read_bytes, seek,
                                  close_nothing, measure, NULL, NULL);
    return (handle->tiff && TIFFSetSubDirectory(handle->tiff, offset)) ||
           tiff_handle_fail(handle, error);
}

void tiff_handle_close(struct tiff_handle *handle)
{
    if (handle->tiff)
        TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

bool tiff_handle_fail(const struct tiff_handle *handle, struct error *error)
{
    *error = handle->failure;
    return !error->code &&
           FAIL(error, ERROR_BAD_FILE, "a truncated, damaged or unsupported TIFF: %s",
                complaint[0] ? complaint : "its data cannot be decoded");
}
