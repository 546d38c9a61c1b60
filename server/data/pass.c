#include "data/pass.h"

#include <stdarg.h>
#include <string.h>

#include "base/memory.h"

void *pass_create(const struct pass_ops *ops, size_t size)
{
    struct pass *pass = memory_zeroed(1, size);
    *pass = (struct pass){.ops = ops, .notices = json_array()};
    return pass;
}

void pass_close(struct pass *pass)
{
    if (!pass)
        return;
    if (pass->ops->close)
        pass->ops->close(pass);
    param_list_clear(&pass->params);
    param_list_clear(&pass->layer_params);
    json_decref(pass->notices);
    free(pass);
}

bool pass_add_input(struct pass *pass, const char *name, struct error *error)
{
    if (pass->input_count == PASS_MAX_INPUTS)
        return FAIL(error, ERROR_LIMIT, "a pass has at most %d image inputs", PASS_MAX_INPUTS);
    if (!name_is_valid(name))
        return FAIL(error, ERROR_BAD_FILE, "\"%s\" is no name for an input", name);
    strcpy(pass->inputs[pass->input_count++], name);
    return true;
}

void pass_add_notice(struct pass *pass, const char *format, ...)
{
    char notice[1024];
    va_list arguments;
    va_start(arguments, format);
    text_vprint(notice, sizeof notice, format, arguments);
    va_end(arguments);
    json_array_append_new(pass->notices, json_string(notice));
}
