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

bool notices_contain(const json_t *notices, const json_t *notice)
{
    for (size_t i = 0; i < json_array_size(notices); i++)
        if (json_equal(json_array_get(notices, i), notice))
            return true;
    return false;
}

void pass_add_notice(struct pass *pass, const char *format, ...)
{
    char notice[1024];
    va_list arguments;
    va_start(arguments, format);
    text_vprint(notice, sizeof notice, format, arguments);
    va_end(arguments);
    json_t *text = json_string(notice);
    if (!notices_contain(pass->notices, text))
        json_array_append(pass->notices, text);
    json_decref(text);
}

/* `what` follows the name. */
static void keep_notice_while(struct pass *pass, bool holds, const char *name, const char *what)
{
    if (!holds && json_array_size(pass->notices) == 0) /* as in nearly every frame */
        return;
    json_t *notice = json_sprintf("%s %s", name, what);
    for (size_t i = json_array_size(pass->notices); !holds && i-- > 0;)
        if (json_equal(json_array_get(pass->notices, i), notice))
            json_array_remove(pass->notices, i);
    if (holds)
        pass_add_notice(pass, "%s", json_string_value(notice));
    json_decref(notice);
}

void pass_note_narrowing(struct pass *pass, const char *name, const struct image *input)
{
    bool has_values = input && !input->palette;
    keep_notice_while(pass, has_values && element_is_wide(input->element), name,
                      "works in float32, so it loses detail under 1e-7 of a value");
    keep_notice_while(pass, has_values && input->true_channels > 4, name,
                      "keeps only the first four channels");
}
