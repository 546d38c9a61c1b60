/* A slicing says how an array becomes one picture: what happens to each of its axes. */
#pragma once

#include "data/missing.h"

/* The order of the options of axis.*_mode. The last two are for channels alone. */
enum axis_mode { MODE_SLICE, MODE_TILE, MODE_MAX, MODE_MIN, MODE_MEAN, MODE_COLOR, MODE_COMPOSITE };

enum yuv_matrix { YUV_AUTO, YUV_BT601, YUV_BT709, YUV_BT2020 };

enum view_plane { PLANE_XY, PLANE_XZ, PLANE_YZ, PLANE_VOLUME };

/* The axes that have parameters. Z stands for whichever of the three spatial axes the view looks
 * along. */
#define STEERED_AXES "ABNTZC"

enum { STEERED_AXIS_COUNT = sizeof STEERED_AXES - 1, STEERED_CHANNELS = STEERED_AXIS_COUNT - 1 };
enum { NOT_CHOSEN = -1 };

/* What users have set. */
struct choices {
    char layout[ARRAY_MAX_AXES + 1]; /* or empty */
    enum view_plane plane;           /* a volume is sliced as PLANE_XY is */
    bool has_plane;
    int64_t page;
    int time; /* the index along T if none is chosen, which `render` moves with each frame */
    struct axis_choice {
        int mode, index; /* either may be NOT_CHOSEN, and so may the page */
    } axes[STEERED_AXIS_COUNT];
    bool has_missing;
    char missing[2 * MISSING_TEXT_SIZE];
    enum yuv_matrix yuv_matrix;
    bool is_full_range;
};

struct choices choices_default(void);

/* The text for no data that was chosen, or else the array's own. */
const char *choices_missing(const struct choices *choices, const struct array *array);

struct slicing {
    struct slice slice;
    enum view_plane plane;
    struct steered_axis {
        int axis; /* of the array, or -1 if it has none such */
        enum axis_mode mode;
        struct axis_choice usual; /* what it would have had with nothing chosen */
    } steered[STEERED_AXIS_COUNT];
    int channels;
    int channel_indices[COMPOSITE_MAX_CHANNELS]; /* along the axis whose role is ROLE_CHANNELS */
    struct tiling tiles;                         /* it has one tile if no axis is tiled */
    struct missing missing;
};

/* Follows the choices where they suit the array, which has a layout, and else the defaults. */
struct slicing slicing_choose(const struct array *array, const struct choices *choices);

/* Refuses a picture that is past the limits, or a mode that the array's type cannot have. */
bool slicing_check(const struct slicing *slicing, const struct array *array, struct error *error);

/* Whether two slicings of one array give the same samples. */
bool slicings_match(const struct slicing *a, const struct slicing *b);

/* The first axis with that role, or -1. */
int slicing_find_role(const struct slicing *slicing, enum axis_role role);

bool slicing_projects(const struct slicing *slicing);

/* The elements that the picture is made from. */
struct box slicing_box(const struct slicing *slicing);

/* The TIFF page that holds the picture's first sample. */
int64_t slicing_page(const struct slicing *slicing, const struct array *array);
