/* The store of curves, and their reduction to columns, against plain loops over the samples. */
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "data/curves/columns.h"
#include "support.h"

enum { COUNT = 10000 };

static struct sample samples[COUNT];

/* Steps mostly rise, and now and then repeat, leap or go back. */
static void make_samples(uint32_t *seed)
{
    int64_t step = -500;
    for (int i = 0; i < COUNT; i++) {
        int luck = (int)(test_random(seed) % 2000);
        step += luck == 0 ? -700 : luck == 1 ? 3000 : luck % 3;
        samples[i] =
            (struct sample){step, luck % 97 == 5 ? NAN : (double)(test_random(seed) % 100000)};
    }
}

static void append(struct curves *curves, int first, int end)
{
    struct error error;
    assert_ok(curves_append(curves, "loss", samples + first, end - first, &error), error);
}

static void check_column(const struct summary *column, int64_t width)
{
    double low = INFINITY, high = -INFINITY, sum = 0;
    uint32_t finite = 0, nonfinite = 0;
    int64_t first = column->first_step & -width;
    for (const struct sample *at = samples; at < samples + COUNT; at++) {
        if (at->step < first || at->step >= first + width)
            continue;
        low = fmin(low, at->value);
        high = fmax(high, at->value);
        sum += isnan(at->value) ? 0 : at->value;
        ++*(isnan(at->value) ? &nonfinite : &finite);
    }
    assert_int_equal(column->finite_count, finite);
    assert_int_equal(column->nonfinite_count, nonfinite);
    assert_true(!finite || (column->low.value == low && column->high.value == high));
    assert_true(!finite || fabs(column->mean - sum / finite) < 1e-6);
}

static void check_range(const struct curve_view *curve, struct step_range range, int most)
{
    struct columns columns = curve_columns(curve, range, most);
    int64_t first = range.first & -columns.width, last = range.last | (columns.width - 1);
    int64_t before = INT64_MIN, after = INT64_MAX, within = 0;
    for (int i = 0; i < COUNT; i++) {
        int64_t step = samples[i].step;
        before = step < first ? MAX(before, step) : before;
        after = step > last ? MIN(after, step) : after;
        within += step >= first && step <= last;
    }
    int start = before != INT64_MIN, end = columns.count - (after != INT64_MAX);
    assert_true(!start || columns.items[0].first_step == before);
    assert_true(after == INT64_MAX || columns.items[end].first_step == after);
    assert_in_range(end - start, 0, most);
    for (int i = start; i < end; i++) {
        check_column(&columns.items[i], columns.width);
        within -= summary_count(&columns.items[i]);
    }
    assert_int_equal(within, 0);
    free(columns.items);
}

static void columns_hold_what_their_samples_do(UNUSED void **state)
{
    for (uint32_t round = 1, seed = 1; round <= 20; round++) {
        make_samples(&seed);
        struct curves *curves = curves_create(), *recorded = curves_create();
        int split = (int)(test_random(&seed) % COUNT);
        append(recorded, 0, split);
        append(curves, split, COUNT);
        curves_link(curves, CURVES_RECORDED, recorded);
        struct curves_view view = curves_view(curves);
        int64_t a = samples[test_random(&seed) % COUNT].step;
        int64_t b = samples[test_random(&seed) % COUNT].step;
        check_range(view.curves, (struct step_range){MIN(a, b), MAX(a, b)}, 2 + (int)round * 9);
        curves_view_release(&view);
        curves_unref(recorded);
        curves_unref(curves);
    }
}

static void a_view_stays_as_it_was(UNUSED void **state)
{
    make_samples(&(uint32_t){7});
    struct curves *curves = curves_create();
    append(curves, 0, 5000);
    struct curves_view view = curves_view(curves);
    append(curves, 5000, COUNT);
    curves_unref(curves);
    struct curve_cursor cursor = curve_seek(view.curves, 4000);
    for (int i = 4000; i < 5000; i++)
        assert_memory_equal(curve_next(&cursor), &samples[i], sizeof *samples);
    assert_null(curve_next(&cursor));
    curves_view_release(&view);
}

static void what_is_past_the_limits_is_refused(UNUSED void **state)
{
    struct curves *curves = curves_create();
    struct error error;
    assert_false(curves_append(curves, "x", &(struct sample){CURVE_MAX_STEP + 1}, 1, &error));
    assert_false(curves_append(curves, "\xff", &(struct sample){0}, 1, &error));
    assert_false(curves_append(curves, "", &(struct sample){0}, 1, &error));
    for (int i = 0; i <= CURVES_MAX_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        assert_int_equal(curves_append(curves, name, &(struct sample){0}, 1, &error),
                         i < CURVES_MAX_COUNT);
    }
    assert_error_says(&error, "at most 4096 curves");
    assert_int_equal(curves_count(curves), CURVES_MAX_COUNT);
    curves_unref(curves);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_hold_what_their_samples_do),
        cmocka_unit_test(a_view_stays_as_it_was),
        cmocka_unit_test(what_is_past_the_limits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
