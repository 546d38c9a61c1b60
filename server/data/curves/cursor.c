#include "data/curves/view.h"

struct curve_cursor curve_seek(const struct curve_view *curve, int64_t index)
{
    int span = 0;
    while (span < curve->span_count && index >= curve->spans[span].count)
        index -= curve->spans[span++].count;
    return (struct curve_cursor){curve, span, span < curve->span_count ? (int)index : 0};
}

const struct sample *curve_peek(const struct curve_cursor *cursor)
{
    const struct curve_view *curve = cursor->curve;
    return cursor->span < curve->span_count ? &curve->spans[cursor->span].samples[cursor->offset]
                                            : NULL;
}

const struct sample *curve_next(struct curve_cursor *cursor)
{
    const struct sample *sample = curve_peek(cursor);
    if (sample && ++cursor->offset == cursor->curve->spans[cursor->span].count) {
        cursor->span++;
        cursor->offset = 0;
    }
    return sample;
}
