#include "view/world/layer.h"

#include "base/memory.h"
#include "view/display/classes.h"
#include "view/display/colormap.h"

enum { COLORBAR_STOPS = 32 };

json_t *layer_describe_box(const double low[3], const double high[3])
{
    return json_pack("{s[fff] s[fff]}", "low", low[0], low[1], low[2], "high", high[0], high[1],
                     high[2]);
}

static json_t *write_stops(enum colormap map)
{
    json_t *stops = json_array();
    for (int i = 0; i < COLORBAR_STOPS; i++)
        json_array_append_new(stops, write_colour(colormap_at(map, i / (COLORBAR_STOPS - 1.0))));
    return stops;
}

/* Each list is written once, since that takes as long as a small kernel. */
static json_t *describe_stops(const char *name)
{
    static json_t *written[COLORMAP_LABELS];
    for (int map = 0; map < COLORMAP_LABELS; map++) {
        if (strcmp(colormap_names[map], name) != 0)
            continue;
        if (!written[map])
            written[map] = write_stops(map);
        return json_incref(written[map]);
    }
    return json_array();
}

json_t *layer_describe_colorbar(const char *label, const char *colormap, double low, double high)
{
    if (!isfinite(low) || !isfinite(high))
        return NULL;
    return json_pack("{ss ss s[ff] so}", "label", label, "colormap", colormap, "range", low, high,
                     "colors", describe_stops(colormap));
}
