#include "sources/stack.h"

#include <inttypes.h>

#include "base/memory.h"

struct stack {
    struct stack_frames frames;
    int leading_rank;
    int64_t sizes[ARRAY_MAX_AXES];
    struct array first; /* its description and palette alone */
};

bool array_make_resident(struct array *array, struct error *error)
{
    struct box box = array_whole_box(array);
    struct array part;
    if (array->residence != ARRAY_UNREAD)
        return true;
    if (!array_read(array, &box, &part, error))
        return false;
    for (int i = 0; i < array->rank; i++)
        array->axes[i].stride = part.axes[i].stride;
    blob_unref(array->memory);
    array->memory = blob_ref(part.memory);
    array->data = part.data;
    array->is_swapped = part.is_swapped;
    array->residence = ARRAY_ON_HOST;
    array->read = NULL;
    array_release(&part);
    return true;
}

/* Whether their elements can stand side by side, and mean the same. */
static bool are_alike(const struct array *a, const struct array *b)
{
    for (int i = 0; i < a->rank; i++)
        if (a->axes[i].size != b->axes[i].size)
            return false;
    const struct appearance *one = &a->appearance, *other = &b->appearance;
    return a->rank == b->rank && a->element == b->element && strcmp(a->layout, b->layout) == 0 &&
           one->scale == other->scale && one->offset == other->offset &&
           one->is_min_white == other->is_min_white && !one->palette == !other->palette;
}

/* NaN is left out of projections whether or not a frame calls it no data. */
static const char *missing_number(const struct array *frame)
{
    return strcmp(frame->appearance.missing, "nan") == 0 ? "" : frame->appearance.missing;
}

/* The index of the box's `n`th frame. */
static int64_t find_index(const struct stack *stack, const struct box *box, int64_t n)
{
    int64_t index = 0, scale = 1;
    for (int axis = stack->leading_rank - 1; axis >= 0; axis--) {
        index += (box->start[axis] + n % box->count[axis]) * scale;
        n /= box->count[axis];
        scale *= stack->sizes[axis];
    }
    return index;
}

static bool open_frame(const struct stack *stack, int64_t index, struct array *frame,
                       struct error *error)
{
    *frame = (struct array){0};
    return stack->frames.open(stack->frames.context, index, frame, error) &&
           array_guess_layout(frame, error);
}

static bool read_within(const struct stack *stack, const struct array *frame, const struct box *box,
                        struct array *piece, struct error *error)
{
    struct box inner = {0};
    for (int i = 0; i < frame->rank; i++) {
        inner.start[i] = box->start[stack->leading_rank + i];
        inner.count[i] = box->count[stack->leading_rank + i];
    }
    return array_read(frame, &inner, piece, error);
}

/* Copies nothing. */
static bool read_one(const struct stack *stack, const struct box *box, struct array *part,
                     struct error *error)
{
    struct array frame, piece = {0};
    *part = piece;
    bool ok = open_frame(stack, find_index(stack, box, 0), &frame, error);
    if (ok && !are_alike(&stack->first, &frame)) {
        ok = array_make_resident(&frame, error);
        if (ok)
            *part = array_ref(&frame);
    } else if (ok) {
        ok = read_within(stack, &frame, box, &piece, error) &&
             array_describe(part, frame.element, stack->leading_rank + frame.rank, box->count,
                            error);
        for (int i = 0; ok && i < frame.rank; i++)
            part->axes[stack->leading_rank + i].stride = piece.axes[i].stride;
        part->is_swapped = piece.is_swapped;
        appearance_take_own(&part->appearance, &frame.appearance);
        appearance_take_own(&part->appearance, &piece.appearance);
        ok = ok && array_attach(part, piece.memory, piece.data - piece.memory->data, ARRAY_ON_HOST,
                                error);
    }
    if (!ok)
        array_release(part);
    array_release(&piece);
    array_release(&frame);
    return ok;
}

static bool check_alike(const struct stack *stack, const struct array *frame, int64_t index,
                        struct error *error)
{
    const char *noun = stack->frames.noun;
    return (are_alike(&stack->first, frame) &&
            strcmp(missing_number(&stack->first), missing_number(frame)) == 0) ||
           FAIL(error, ERROR_BAD_FILE,
                "%s %" PRId64 " differs from the first in size, type, scale or value for no data, "
                "so the %ss can only be seen one at a time",
                noun, index, noun);
}

/* Fills the place of the box's `n`th frame in `part`. */
static bool copy_frame(const struct stack *stack, const struct box *box, int64_t n,
                       struct array *part, struct error *error)
{
    struct array frame, piece = {0}, place;
    int64_t index = find_index(stack, box, n);
    bool ok =
        open_frame(stack, index, &frame, error) && check_alike(stack, &frame, index, error) &&
        read_within(stack, &frame, box, &piece, error) &&
        array_describe(&place, piece.element, piece.rank, &box->count[stack->leading_rank], error);
    if (ok) {
        place.data = part->memory->data + n * array_bytes(&place);
        piece.appearance.scale = 0; /* the stack has it */
        array_copy_elements(&place, &piece);
        if (frame.appearance.missing[0])
            strcpy(part->appearance.missing, frame.appearance.missing);
    }
    array_release(&piece);
    array_release(&frame);
    return ok;
}

static bool read_box(void *context, const struct box *box, struct array *part, struct error *error)
{
    const struct stack *stack = context;
    int64_t count = 1;
    for (int axis = 0; axis < stack->leading_rank; axis++)
        count *= box->count[axis];
    if (count == 1)
        return read_one(stack, box, part, error);
    if (!array_create(part, stack->first.element, stack->leading_rank + stack->first.rank,
                      box->count, error))
        return false;
    for (int64_t n = 0; n < count; n++) {
        if (!copy_frame(stack, box, n, part, error)) {
            array_release(part);
            return false;
        }
    }
    return true;
}

static void release(void *context)
{
    struct stack *stack = context;
    stack->frames.release(stack->frames.context);
    array_release(&stack->first);
    free(stack);
}

/* Where a leading axis and one of the frame's have the same letter, the leading one is renamed. */
static bool name_axes(struct array *array, const char *letters, const struct array *first,
                      struct error *error)
{
    char layout[2 * ARRAY_MAX_AXES + 1];
    stpcpy(stpcpy(layout, letters), first->layout);
    for (size_t i = 0; letters[i]; i++) {
        const char *spare = "NABT";
        spare += strspn(spare, layout);
        layout[i] = strchr(first->layout, letters[i]) ? *spare : letters[i];
    }
    bool has_no_doubt = first->rank == 2 && first->layout_source == LAYOUT_GUESSED;
    return array_set_layout(array, layout, has_no_doubt ? LAYOUT_FROM_FILE : first->layout_source,
                            error);
}

static bool describe(struct array *array, const struct stack *stack, const char *letters,
                     struct error *error)
{
    const struct array *first = &stack->first;
    int leading = stack->leading_rank;
    int64_t sizes[2 * ARRAY_MAX_AXES];
    for (int i = 0; i < leading + first->rank; i++)
        sizes[i] = i < leading ? stack->sizes[i] : first->axes[i - leading].size;
    if (!array_describe(array, first->element, leading + first->rank, sizes, error) ||
        !name_axes(array, letters, first, error))
        return false;
    for (int i = 0; i < first->rank; i++) {
        array->axes[leading + i].spacing = first->axes[i].spacing;
        array->axes[leading + i].is_reversed = first->axes[i].is_reversed;
    }
    array->starts_at_first_page = first->starts_at_first_page;
    array->appearance = first->appearance;
    array->appearance.file[0] = '\0';
    blob_ref(array->appearance.palette);
    return true;
}

bool stack_create(struct array *array, const struct array *first, const char *letters,
                  const int64_t *sizes, struct stack_frames frames, struct error *error)
{
    struct stack *stack = NEW(struct stack);
    *stack = (struct stack){frames, (int)strlen(letters), .first = *first};
    memcpy(stack->sizes, sizes, stack->leading_rank * sizeof *sizes);
    stack->first.memory = NULL;
    blob_ref(first->appearance.palette);
    if (!array_guess_layout(&stack->first, error) || !describe(array, stack, letters, error)) {
        release(stack);
        return false;
    }
    array_attach_reader(array, read_box, stack, release);
    return true;
}
