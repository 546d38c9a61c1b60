/* Names an array's axes. */
#include <ctype.h>

#include "data/array.h"

#define ALL_LETTERS "ABNTCZHW"

enum { MOST_COLOURS = 4, MOST_BANDS = 16 };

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
        if (!strchr(ALL_LETTERS, letter) || strchr(letters, letter))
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

static const char *guess_for_three(int64_t first, int64_t second, int64_t last)
{
    if (last <= MOST_COLOURS)
        return "HWC";
    if (first <= MOST_COLOURS)
        return "CHW";
    bool is_square_of_features = first == second && last != first;
    bool has_few_bands = last <= MOST_BANDS && last < first && last < second;
    return is_square_of_features || has_few_bands ? "HWC" : "NHW";
}

static const char *guess(const struct axis *axes, int rank)
{
    switch (rank) {
    case 2:
        return "HW";
    case 3:
        return guess_for_three(axes[0].size, axes[1].size, axes[2].size);
    case 4:
        return axes[3].size <= MOST_COLOURS ? "NHWC" : "NCHW";
    case 5:
        return axes[1].size <= MOST_COLOURS ? "NCZHW" : "NTCHW";
    default:
        return &ALL_LETTERS[ARRAY_MAX_AXES - rank];
    }
}

bool array_guess_layout(struct array *array, struct error *error)
{
    if (array->layout[0])
        return true;
    if (array->rank < 2)
        return FAIL(error, ERROR_BAD_FILE,
                    "a %d-dimensional array is no image: reshape it to rows and columns",
                    array->rank);
    return array_set_layout(array, guess(array->axes, array->rank), LAYOUT_GUESSED, error);
}
