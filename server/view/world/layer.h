/* A layer is one item of a frame, drawn in the 3-D world. Each kind of layer is a file that defines
 * a `struct layer_kind`, and a line in the table of layer_kinds.c. All is for the render thread.
 *
 * For each picture the world calls fit_params() and prepare() on every visible layer. It then calls
 * draw() once for each opaque kind, finds the colour and depth of every pixel, and calls draw() for
 * the translucent kinds, which blend into that. */
#pragma once

#include "data/item.h"
#include "kernels/plane.h"
#include "view/world/camera.h"

enum { WORLD_MAX_LAYERS = 64, LAYER_MAX_PARAMS = 24, LAYER_NOTICE_SIZE = 256 };

struct gpu;
struct layer_kind;
struct visibility;

/* An implementation puts this first in its own struct, which starts as zeros. It lasts as long as
 * the frames have an item of its name and role. */
struct layer {
    const struct layer_kind *kind;
    char name[NAME_SIZE];
    const struct item *item; /* borrowed, for the length of a call. Its version tells new data */
    struct value values[LAYER_MAX_PARAMS]; /* in the order of the kind's params, as fitted */
    enum camera_up usual_up; /* which fit_params() may set. The first layer's is the default */
    /* For the user, or empty. The world clears it before prepare(), and adds the layer's name. */
    char notice[LAYER_NOTICE_SIZE];
};

/* How a picture differs from the last one. */
enum world_change {
    WORLD_UNCHANGED, /* so a kind may go on from what it drew then */
    WORLD_NEW_DATA,  /* under a still camera. It may keep coming, and never come to rest */
    WORLD_STEERED,   /* the camera or a parameter has changed, and someone waits to see that */
};

/* The picture in the making. */
struct canvas {
    struct gpu *gpu;
    struct camera camera;          /* which has the size */
    struct visibility *visibility; /* for opaque kinds */
    /* For translucent kinds, to read and update. */
    struct plane colour; /* rgba8 and opaque: the nearest surface, or the background */
    float *depth;        /* row by row with no gaps: z in the data's units, or infinity */
    enum world_change change;
    bool may_draft; /* nobody waits for an exact picture */
    bool is_draft;  /* set by a kind that drew coarsely, to be run again at rest */
};

/* In the data's coordinates. */
struct layer_bounds {
    double low[3], high[3];
    double radius; /* that holds it, around the middle of the box; negative if there is nothing */
};

/* What is seen at a pixel. */
struct layer_hit {
    const struct layer *layer; /* NULL for the background, or a program's own picture */
    double depth;              /* infinity for the background */
    json_t *answer; /* "position" if it is known better than from the depth, "value", "index"... */
};

struct layer_kind {
    enum item_role role;
    bool is_translucent;
    size_t size; /* of the implementation's struct */
    /* Without the layer's name, and without "visible", which all have. There are no events. */
    const struct param *params;
    int param_count;

    /* Optional: suits a fresh copy of `params` to layer->item: limits, defaults and options.
     * Options must last until the next call. */
    void (*fit_params)(struct layer *layer, struct param *params);
    /* Optional, once layer->values have been read: hides those that they leave with no effect,
     * and marks those that are not worth saving. */
    void (*hide_params)(const struct layer *layer, struct param *params);
    /* Queues whatever depends on the data and not on the camera, unless that is done already. If it
     * fails, the layer is left out and the error becomes its notice. */
    bool (*prepare)(struct layer *layer, struct gpu *gpu, struct error *error);
    /* After prepare(), and only when the camera is being fitted, so it may wait for the GPU. */
    bool (*find_bounds)(struct layer *layer, struct gpu *gpu, struct layer_bounds *bounds,
                        struct error *error);
    /* Queues drawing all the visible layers of this kind, of which there is at least one. */
    bool (*draw)(struct layer *const *layers, int count, struct canvas *canvas,
                 struct error *error);
    /* After gpu_wait(): adds to the layer's entry for the page, such as "bounds" and "colorbar". It
     * may still set the notice. */
    void (*describe)(struct layer *layer, json_t *entry);
    /* For a translucent kind, after a frame, with the same arguments as draw() but no planes: takes
     * over `hit` if one of the layers is seen in front of it. It may wait for the GPU. */
    bool (*probe)(struct layer *const *layers, int count, const struct canvas *canvas, int x, int y,
                  struct layer_hit *hit, struct error *error);
    /* Frees the implementation's own members. */
    void (*release)(struct layer *layer, struct gpu *gpu);
};

/* {"low": [x, y, z], "high": [x, y, z]}, for an entry's "bounds". */
json_t *layer_describe_box(const double low[3], const double high[3]);

/* {"label", "colormap", "range": [low, high], "colors"}, for an entry's "colorbar". Both give NULL
 * for numbers that are not finite. */
json_t *layer_describe_colorbar(const char *label, const char *colormap, double low, double high);
