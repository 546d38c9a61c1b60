#include "view/display/label_set.h"

#include <limits.h>

#include "base/memory.h"

#define SEPARATORS ", "

/* Leaves `*number` as it is if the text does not start with one. */
static const char *read_label(const char *text, long long *number)
{
    char *end = (char *)text;
    long long value = *text == ' ' ? 0 : strtoll(text, &end, 10);
    if (end != text)
        *number = value;
    return end;
}

/* Returns where it ends, or NULL. */
static const char *read_span(const char *text, struct label_span *span)
{
    *span = (struct label_span){LLONG_MIN, LLONG_MAX};
    const char *end = read_label(text, &span->first);
    if (text_starts_with(end, ".."))
        end = read_label(end + 2, &span->last);
    else
        span->last = span->first;
    return end != text && strchr(SEPARATORS, *end) && span->first <= span->last ? end : NULL;
}

bool label_set_parse(const char *text, struct label_set *set, struct error *error)
{
    set->count = 0;
    for (const char *at = text; *(at += strspn(at, SEPARATORS)); set->count++) {
        if (set->count == MASK_MAX_HIDDEN)
            return FAIL(error, ERROR_BAD_PARAM,
                        "labels.hidden has more than %d entries: join some, as in 7..9",
                        MASK_MAX_HIDDEN);
        if (!(at = read_span(at, &set->spans[set->count])))
            return FAIL(
                error, ERROR_BAD_PARAM,
                "labels.hidden takes a list of labels, such as 3, 7..9, 255, and not \"%s\"", text);
    }
    return true;
}

bool label_set_check(UNUSED const struct param *param, struct value *value, struct error *error)
{
    struct label_set set;
    return label_set_parse(value->text, &set, error);
}
