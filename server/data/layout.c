/* Names an array's axes. */
#include "data/layout.h"

#include <ctype.h>

#include "data/array.h"
#include "proto/layout_guess.h"

int array_find_axis(const struct array *array, char letter)
{
    const char *found = strchr(array->layout, letter);
    return found ? (int)(found - array->layout) : -1;
}

bool array_set_layout(struct array *array, const char *layout, enum layout_source source,
                      struct error *error)
{
    if (strlen(layout) != (size_t)array->rank)
        return FAIL(error, ERROR_BAD_PARAM,
                    "the layout \"%.32s\" needs one letter for each of the array's %d axes", layout,
                    array->rank);
    char letters[ARRAY_MAX_AXES + 1] = "";
    for (int i = 0; i < array->rank; i++) {
        int letter = toupper((unsigned char)layout[i]);
        letter = letter == 'D' ? 'Z' : letter == 'Y' ? 'H' : letter == 'X' ? 'W' : letter;
        if (!strchr(LAYOUT_LETTERS, letter) || strchr(letters, letter))
            return FAIL(error, ERROR_BAD_PARAM,
                        "the layout \"%s\" needs a different letter for each axis: H and W, C for "
                        "channels, N for a batch, Z for depth, T for time, and A and B for others",
                        layout);
        letters[i] = (char)letter;
    }
    if (!strchr(letters, 'H') || !strchr(letters, 'W'))
        return FAIL(error, ERROR_BAD_PARAM, "the layout \"%s\" needs an H and a W", layout);
    memcpy(array->layout, letters, sizeof letters);
    array->layout_source = source;
    return true;
}

bool array_guess_layout(struct array *array, struct error *error)
{
    if (array->layout[0])
        return true;
    if (array->rank < 2)
        return FAIL(error, ERROR_BAD_FILE,
                    "a %d-dimensional array is no image: reshape it to rows and columns",
                    array->rank);
    return array_set_layout(array, layout_guess(array->rank, array_whole_box(array).count),
                            LAYOUT_GUESSED, error);
}

/* Before any data has come, a layout can only be checked against itself. */
static bool check_layout(const struct param *param, struct value *value, struct error *error)
{
    if (!value->text[0]) {
        *value = param->initial;
        return true;
    }
    struct array array = {0};
    array.rank =
        (int)strnlen(param->initial.text[0] ? param->initial.text : value->text, ARRAY_MAX_AXES);
    if (!array_set_layout(&array, value->text, LAYOUT_FROM_USER, error))
        return false;
    text_print(value->text, sizeof value->text, "%s", array.layout);
    return true;
}

const struct param layout_param = {"data.layout", "Layout", PARAM_TEXT, .is_hidden = true,
                                   .check = check_layout};
