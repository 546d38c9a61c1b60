#include "view/world/layer_kinds.h"

#include <string.h>

#include "base/memory.h"

/* Each is a `struct layer_kind` named NAME_layer. They are drawn in this order. */
#define LAYER_KINDS(X) X(mesh) X(lines) X(points) X(volume)

#define DECLARE_KIND(name) extern const struct layer_kind name##_layer;
#define AS_ENTRY(name) &name##_layer,

LAYER_KINDS(DECLARE_KIND)
static const struct layer_kind *const kinds[] = {LAYER_KINDS(AS_ENTRY)};

const struct param layer_visible_param = {"visible", "Visible", PARAM_BOOL, .initial.number = {1}};

const struct layer_kind *layer_kind_at(int index)
{
    return index < COUNT_OF(kinds) ? kinds[index] : NULL;
}

const struct layer_kind *layer_kind_for(enum item_role role)
{
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->role == role)
            return kinds[i];
    return NULL;
}

static const struct param *find_by_own_name(const char *name)
{
    for (int i = 0; i < COUNT_OF(kinds); i++)
        for (int j = 0; j < kinds[i]->param_count; j++)
            if (strcmp(kinds[i]->params[j].name, name) == 0)
                return &kinds[i]->params[j];
    return strcmp(name, layer_visible_param.name) == 0 ? &layer_visible_param : NULL;
}

bool layer_param_find(const char *name, struct param *param)
{
    const char *dot = strchr(name, '.');
    const struct param *found = find_by_own_name(dot ? dot + 1 : name);
    if (!found || dot == name || (dot && dot - name >= NAME_SIZE))
        return false;
    *param = *found;
    text_print(param->name, sizeof param->name, "%s", name);
    return true;
}

bool layer_param_find_prefixed(const char *name, struct param *param)
{
    return strchr(name, '.') && layer_param_find(name, param);
}
