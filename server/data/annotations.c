#include "data/annotations.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"

static int find_index(const struct annotations *annotations, const char *name)
{
    int i = 0;
    while (i < annotations->count && strcmp(annotations->items[i].name, name) != 0)
        i++;
    return i;
}

struct blob *annotations_find(const struct annotations *annotations, const char *name)
{
    int i = find_index(annotations, name);
    return i < annotations->count ? annotations->items[i].json : NULL;
}

void annotations_add_text(struct annotations *annotations, const char *name, struct blob *json)
{
    if (!json)
        return;
    int i = find_index(annotations, name);
    assert(i < MAX_ANNOTATIONS);
    struct blob *replaced = annotations_find(annotations, name);
    annotations->items[i] = (struct annotation){name, blob_ref(json)};
    annotations->count = MAX(annotations->count, i + 1);
    blob_unref(replaced);
}

void annotations_add(struct annotations *annotations, const char *name, json_t *value)
{
    char *text = value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    struct blob *json = text ? blob_wrap(text, strlen(text), free, text) : NULL;
    annotations_add_text(annotations, name, json);
    blob_unref(json);
    json_decref(value);
}

static bool is_same_text(const struct blob *a, const struct blob *b)
{
    return a == b || (a && a->size == b->size && memcmp(a->data, b->data, b->size) == 0);
}

bool annotations_update(struct annotations *to, const struct annotations *from)
{
    struct annotations updated = {0};
    bool has_changed = to->count != from->count;
    for (const struct annotation *item = from->items; item < from->items + from->count; item++) {
        struct blob *old = annotations_find(to, item->name);
        bool is_same = is_same_text(old, item->json);
        annotations_add_text(&updated, item->name, is_same ? old : item->json);
        has_changed |= !is_same;
    }
    annotations_clear(to);
    *to = updated;
    return has_changed;
}

void annotations_clear(struct annotations *annotations)
{
    for (int i = 0; i < annotations->count; i++)
        blob_unref(annotations->items[i].json);
    annotations->count = 0;
}
