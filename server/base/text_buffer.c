#include "base/text_buffer.h"

#include <stdlib.h>

FILE *text_buffer_open(struct text_buffer *buffer)
{
    *buffer = (struct text_buffer){0};
    buffer->file = open_memstream(&buffer->text, &buffer->size);
    if (!buffer->file)
        abort(); /* as memory.h does, when a small allocation fails */
    return buffer->file;
}

struct blob *text_buffer_close(struct text_buffer *buffer, struct error *error)
{
    bool has_failed = ferror(buffer->file);
    if (fclose(buffer->file) == 0 && !has_failed)
        return blob_wrap(buffer->text, buffer->size, free, buffer->text);
    free(buffer->text);
    error_set(error, ERROR_OUT_OF_MEMORY, "there is no memory for a text of %zu bytes",
              buffer->size);
    return NULL;
}
