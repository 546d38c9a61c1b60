#include "sources/input.h"

#include <string.h>

#include "base/memory.h"
#include "sources/format.h"

void *input_create(const struct input_ops *ops, size_t size, struct input *parent)
{
    struct input *input = memory_zeroed(1, size);
    *input = (struct input){ops, 1, .parent = parent ? input_ref(parent) : NULL};
    return input;
}

struct input *input_from_blob(struct blob *bytes)
{
    struct input *input = input_create(NULL, sizeof *input, NULL);
    input->size = bytes->size;
    input->bytes = blob_ref(bytes);
    return input;
}

struct range {
    struct input input;
    uint64_t offset;
};

static bool read_range(struct input *input, uint64_t offset, size_t size, void *to,
                       struct error *error)
{
    return input_read(input->parent, ((struct range *)input)->offset + offset, size, to, error);
}

struct input *input_from_range(struct input *whole, uint64_t offset, uint64_t size)
{
    static const struct input_ops ops = {.read = read_range};
    struct range *range = input_create(&ops, sizeof *range, whole);
    range->input.size = size;
    range->offset = offset;
    return &range->input;
}

struct input *input_ref(struct input *input)
{
    input->references++;
    return input;
}

void input_unref(struct input *input)
{
    if (!input || --input->references > 0)
        return;
    if (input->ops && input->ops->close)
        input->ops->close(input);
    blob_unref(input->bytes);
    input_unref(input->parent);
    free(input);
}

static bool check_range(const struct input *input, uint64_t offset, size_t size,
                        struct error *error)
{
    return check_claim((double)offset + (double)size, input->size, 1, error);
}

bool input_read(struct input *input, uint64_t offset, size_t size, void *to, struct error *error)
{
    if (!check_range(input, offset, size, error))
        return false;
    if (!input->bytes)
        return input->ops->read(input, offset, size, to, error);
    memcpy(to, input->bytes->data + offset, size);
    return true;
}

struct blob *input_take(struct input *input, uint64_t offset, size_t size, struct error *error)
{
    if (!check_range(input, offset, size, error))
        return NULL;
    if (input->bytes)
        return blob_slice(input->bytes, offset, size);
    struct blob *bytes = blob_create(size, error);
    if (bytes && input_read(input, offset, size, bytes->data, error))
        return bytes;
    blob_unref(bytes);
    return NULL;
}

int64_t input_read_some(struct input *input, uint64_t offset, size_t size, void *to,
                        struct error *error)
{
    size_t count = offset < input->size ? MIN(size, input->size - offset) : 0;
    return count == 0 || input_read(input, offset, count, to, error) ? (int64_t)count : -1;
}
