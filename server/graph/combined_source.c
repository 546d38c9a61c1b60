#include "graph/combined_source.h"

#include "base/memory.h"
#include "graph/scene.h"
#include "passes/slicer/volumes.h"
#include "view/world/layer.h"

struct combined_source {
    struct pass pass;
    struct pass *first;
    char *path;
    char name[NAME_SIZE];         /* for the first source's layer */
    struct frame *layers;         /* of the other files */
    json_t *layer_notices;        /* that those came with */
    struct frame *own, *combined; /* the first source's last frame, and what was made of it */
};

static struct pass *first_of(struct pass *pass)
{
    return ((struct combined_source *)pass)->first;
}

static struct item *rename_item(const struct item *item, const char *name)
{
    struct parts parts = item_parts(item);
    struct item *copy = item_with_parts(item, &parts);
    parts_release(&parts);
    strcpy(copy->name, name);
    return copy;
}

static bool is_lone_layer(const struct frame *frame)
{
    return frame->count == 1 && item_role_is_layer(frame->items[0]->role);
}

/* Beside layers, three axes with no names can only be meant as a volume. */
static bool name_axes(struct array *array, struct error *error)
{
    bool is_unnamed = array->rank == 3 && !array->layout[0];
    if (is_unnamed ? !array_set_layout(array, "ZHW", LAYOUT_FROM_FILE, error)
                   : !array_guess_layout(array, error))
        return false;
    return array_has_depth(array) ||
           FAIL(error, ERROR_BAD_FILE,
                "it is a picture, and a layer is points, lines, a mesh or a volume");
}

/* A picture stays one, so that its axes can be steered. The slicer then makes it a volume. */
static struct frame *combine(const struct combined_source *self, const struct frame *own,
                             struct error *error)
{
    const struct item *picture = frame_find_role(own, ITEM_PICTURE);
    struct array array = picture ? array_ref(picture->array) : (struct array){0};
    if (picture && !name_axes(&array, error)) {
        error_prefix(error, "%s", self->path);
        array_release(&array);
        return NULL;
    }
    struct frame *frame = frame_copy(own);
    if (picture)
        frame_add_array(frame, picture->name, &array);
    if (is_lone_layer(own)) {
        frame_remove(frame, frame->items[0]);
        frame_add(frame, rename_item(own->items[0], self->name));
    }
    for (int i = 0; i < self->layers->count; i++)
        frame_add(frame, item_ref(self->layers->items[i]));
    return frame;
}

static void gather_notices(struct combined_source *self)
{
    json_array_clear(self->pass.notices);
    json_array_extend(self->pass.notices, self->first->notices);
    json_array_extend(self->pass.notices, self->layer_notices);
}

static struct frame *read_frame(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct combined_source *self = (struct combined_source *)pass;
    struct frame *own = self->first->ops->read(self->first, run, error);
    gather_notices(self);
    if (!own)
        return NULL;
    if (own != self->own || !self->combined) {
        frame_unref(self->combined);
        self->combined = combine(self, own, error);
    }
    frame_unref(self->own);
    self->own = own;
    return frame_ref(self->combined);
}

static bool has_news(struct pass *pass)
{
    struct pass *first = first_of(pass);
    return first->ops->has_news && first->ops->has_news(first);
}

static void fit_params(struct pass *pass, const struct pass_run *run, struct param *params)
{
    struct pass *first = first_of(pass);
    if (first->ops->fit_params)
        first->ops->fit_params(first, run, params);
}

static bool is_ready(struct pass *pass, const struct pass_run *run)
{
    struct pass *first = first_of(pass);
    return !first->ops->is_ready || first->ops->is_ready(first, run);
}

static bool poll_files(struct pass *pass)
{
    struct pass *first = first_of(pass);
    return first->ops->poll && first->ops->poll(first);
}

static void close_source(struct pass *pass)
{
    struct combined_source *self = (struct combined_source *)pass;
    pass_close(self->first);
    free(self->path);
    frame_unref(self->layers);
    frame_unref(self->own);
    frame_unref(self->combined);
    json_decref(self->layer_notices);
}

static void name_layer(const struct combined_source *self, const char *path, char name[NAME_SIZE])
{
    char stem[NAME_SIZE];
    name_from_path(stem, path);
    strcpy(name, stem);
    for (int number = 2; scene_name_is_reserved(name) || strcmp(name, self->name) == 0 ||
                         frame_find_layer(self->layers, name);
         number++)
        name_with_number(name, stem, number);
}

static bool add_array(struct frame *layers, const char *name, struct array array,
                      struct error *error)
{
    if (!name_axes(&array, error))
        return false;
    struct choices choices = choices_default();
    struct slicing slicing = slicing_choose(&array, &choices);
    return volumes_add(layers, name, &array, &slicing, array.appearance.missing, error);
}

static struct frame *read_once(struct pass *source, struct error *error)
{
    if (!source->ops->read || source->is_live || source->ops->count_stored) {
        error_set(
            error, ERROR_BAD_FILE,
            "only a single file of points, lines, a mesh or a volume can be added as a layer");
        return NULL;
    }
    struct value *values = memory_zeroed(source->params.count + 1, sizeof *values);
    for (int i = 0; i < source->params.count; i++)
        values[i] = source->params.items[i].initial;
    struct pass_run run = {.moment = &(struct moment){0}, .values = values, .stored_index = -1};
    struct frame *frame = source->ops->read(source, &run, error);
    free(values);
    return frame;
}

static bool add_file(struct combined_source *self, struct pass_spec spec, pass_opener *open,
                     struct error *error)
{
    char name[NAME_SIZE];
    name_layer(self, spec.path, name);
    watcher_add(spec.watcher, spec.path);
    struct pass *source = open(&spec, error);
    if (!source)
        return false;
    struct frame *frame = read_once(source, error);
    const struct item *picture = frame_find_role(frame, ITEM_PICTURE);
    bool ok = frame && (!picture || add_array(self->layers, name, *picture->array, error));
    if (ok && is_lone_layer(frame))
        frame_add(self->layers, rename_item(frame->items[0], name));
    if (!ok)
        error_prefix(error, "%s", spec.path);
    for (size_t i = 0; i < json_array_size(source->notices); i++)
        json_array_append_new(self->layer_notices,
                              json_sprintf("Layer %s: %s", name,
                                           json_string_value(json_array_get(source->notices, i))));
    frame_unref(frame);
    pass_close(source);
    return ok;
}

static bool add_files(struct combined_source *self, const struct pass_spec *spec, pass_opener *open,
                      struct error *error)
{
    const json_t *paths = json_object_get(spec->entry, "with");
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct pass_spec own = {.gpu = spec->gpu,
                                .path = json_string_value(json_array_get(paths, i)),
                                .is_offline = true,
                                .waker = spec->waker,
                                .watcher = spec->watcher};
        if (!add_file(self, own, open, error))
            return false;
        if (self->layers->count >= WORLD_MAX_LAYERS)
            return FAIL(error, ERROR_LIMIT, "a world has at most %d layers", WORLD_MAX_LAYERS);
    }
    return true;
}

/* A file of one array can be refused now. Other sources' frames are checked as they are read. */
static bool check_first(struct combined_source *self, struct error *error)
{
    struct frame *own = read_once(self->first, error);
    struct frame *combined = own ? combine(self, own, error) : NULL;
    bool ok = combined;
    frame_unref(combined);
    frame_unref(own);
    return ok;
}

static bool open_first(struct combined_source *self, const struct pass_spec *spec,
                       pass_opener *open, struct error *error)
{
    struct pass *first = self->first = open(spec, error);
    if (!first)
        return false;
    if (!first->ops->read || first->ops->count_stored || spec->raw)
        return FAIL(error, ERROR_BAD_FILE,
                    "%s: layers can be added only to files of points, lines, meshes and volumes",
                    spec->path);
    self->pass.gives = first->gives & GIVES_ARRAY ? first->gives : GIVES_LAYERS;
    self->pass.uses = first->uses;
    self->pass.is_live = first->is_live;
    return (first->is_live || first->params.count > 0 || check_first(self, error)) &&
           param_list_add(&self->pass.params, first->params.items, first->params.count, error);
}

struct pass *combined_source_open(const struct pass_spec *spec, pass_opener *open,
                                  struct error *error)
{
    static const struct pass_ops ops = {.read = read_frame,
                                        .has_news = has_news,
                                        .fit_params = fit_params,
                                        .is_ready = is_ready,
                                        .poll = poll_files,
                                        .close = close_source};
    struct combined_source *self = pass_create(&ops, sizeof *self);
    self->path = text_format("%s", spec->path);
    self->layers = frame_create(0);
    self->layer_notices = json_array();
    char name[NAME_SIZE];
    name_layer(self, spec->path, name);
    strcpy(self->name, name);
    if (open_first(self, spec, open, error) && add_files(self, spec, open, error)) {
        gather_notices(self);
        return &self->pass;
    }
    pass_close(&self->pass);
    return NULL;
}
