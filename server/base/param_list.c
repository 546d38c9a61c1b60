/* Lists of parameters, and how two are compared. */
#include <string.h>

#include "base/memory.h"
#include "base/param.h"

int param_option_count(const struct param *param)
{
    int count = 0;
    while (param->options && param->options[count])
        count++;
    return count;
}

static const char *const *copy_options(const struct param *param)
{
    int count = param_option_count(param);
    const char **options = memory_zeroed(count + 1, sizeof *options);
    for (int i = 0; i < count; i++)
        options[i] = text_format("%s", param->options[i]);
    return options;
}

static struct param copy_param(const struct param *param)
{
    struct param copy = *param;
    copy.options = param->type == PARAM_ENUM ? copy_options(param) : NULL;
    copy.long_default = param->long_default ? text_format("%s", param->long_default) : NULL;
    return copy;
}

static bool add_one(struct param_list *list, const struct param *param, struct error *error)
{
    if (param_list_find(list, param->name) >= 0)
        return FAIL(error, ERROR_BAD_PARAM, "there are two parameters named \"%s\"", param->name);
    if (list->count == PARAM_LIST_MAX)
        return FAIL(error, ERROR_LIMIT, "there are more than %d parameters", PARAM_LIST_MAX);
    double option = param->initial.number[0];
    if (param->type == PARAM_ENUM && !(option >= 0 && option < param_option_count(param)))
        return FAIL(error, ERROR_BAD_PARAM, "%s: the default is not among its options",
                    param->name);
    list->items = memory_resize(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = copy_param(param);
    return true;
}

bool param_list_add(struct param_list *list, const struct param *params, int count,
                    struct error *error)
{
    for (int i = 0; i < count; i++)
        if (!add_one(list, &params[i], error))
            return false;
    return true;
}

int param_list_find(const struct param_list *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return i;
    return -1;
}

void param_list_clear(struct param_list *list)
{
    for (int i = 0; i < list->count; i++) {
        for (int option = param_option_count(&list->items[i]) - 1; option >= 0; option--)
            free((void *)list->items[i].options[option]);
        free((void *)list->items[i].options);
        free((void *)list->items[i].long_default);
    }
    free(list->items);
    *list = (struct param_list){0};
}

static bool have_same_options(const struct param *a, const struct param *b)
{
    int count = param_option_count(a);
    if (count != param_option_count(b))
        return false;
    for (int i = 0; i < count; i++)
        if (strcmp(a->options[i], b->options[i]) != 0)
            return false;
    return true;
}

bool param_looks_same(const struct param *a, const struct param *b)
{
    for (int axis = 0; axis < 2; axis++)
        if (a->min[axis] != b->min[axis] || a->max[axis] != b->max[axis])
            return false;
    return a->type == b->type && a->is_hidden == b->is_hidden && a->read_only == b->read_only &&
           a->is_transient == b->is_transient && strcmp(a->name, b->name) == 0 &&
           strcmp(a->label, b->label) == 0 && have_same_options(a, b);
}

static bool is_same_param(const struct param *a, const struct param *b)
{
    return param_looks_same(a, b) && value_equal(&a->initial, &b->initial) &&
           a->is_derived == b->is_derived && a->follows_max == b->follows_max;
}

bool param_list_update(struct param_list *list, const struct param *params, int count)
{
    bool is_same = list->count == count;
    for (int i = 0; is_same && i < count; i++)
        is_same = is_same_param(&list->items[i], &params[i]);
    if (is_same)
        return false;
    struct param_list copy = {memory_zeroed(count, sizeof *params), count};
    for (int i = 0; i < count; i++)
        copy.items[i] = copy_param(&params[i]);
    param_list_clear(list);
    *list = copy;
    return true;
}
