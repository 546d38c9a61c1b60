/* Which of a run's frames history stores, which it drops, and which a viewer's request finds. */
#include "base/clock.h"
#include "base/memory.h"
#include "sinks/frame_history.h"
#include "sinks/store_rate.h"
#include "stream/seek.h"
#include "support.h"

static struct item *make_item(enum item_role role, int64_t bytes)
{
    struct array array;
    struct error error;
    assert_ok(array_create(&array, ELEMENT_U8, 2, (int64_t[]){1, bytes}, &error), error);
    return item_from_array(item_role_name(role), role, &array);
}

/* `shared` may be NULL. */
static void add(struct frame_history *history, int64_t number, int64_t bytes, struct item *shared,
                struct history_limits limits)
{
    struct frame *frame = frame_create(number);
    frame_add(frame, make_item(ITEM_PICTURE, bytes));
    if (shared)
        frame_add(frame, item_ref(shared));
    struct arrival *arrival = arrival_create(frame);
    arrival->number = number;
    frame_unref(frame);
    frame_history_add(history, arrival, (struct clock_reading){0});
    frame_history_trim(history, limits);
}

static int64_t number_at(const struct frame_history *history, int index)
{
    return history->entries[index].arrival->number;
}

static void a_long_run_is_spanned_evenly_within_its_memory(void **state)
{
    (void)state;
    enum { DEPTH = 16, BYTES = 100000 };
    struct history_limits limits = {DEPTH, (size_t)BYTES * 80, true};
    struct frame_history history = {0};
    for (int64_t newest = 0; newest < 20000; newest++) {
        add(&history, newest, BYTES, NULL, limits);
        int older = history.count - DEPTH;
        assert_true(history.count < 80 && history.count >= MIN(newest + 1, 76));
        assert_int_equal(number_at(&history, 0), 0);
        assert_true(older <= 0 || number_at(&history, older) == newest + 1 - DEPTH);
        for (int i = 0; i < older; i++)
            assert_in_range(number_at(&history, i + 1) - number_at(&history, i), 1,
                            2 * (newest / older + 1));
    }
    assert_true(history.lacks_memory);
    frame_history_clear(&history);
}

static void small_frames_are_bounded_by_their_count(void **state)
{
    (void)state;
    struct frame_history history = {0};
    for (int number = 0; number < 3000; number++)
        add(&history, number, 1, NULL, (struct history_limits){16, 1 << 30, true});
    assert_int_equal(history.count, HISTORY_MAX_FRAMES);
    assert_false(history.lacks_memory);
    frame_history_clear(&history);
}

static size_t element_bytes_of(const struct frame_history *history)
{
    size_t bytes = 0;
    for (int i = 0; i < history->count; i++) {
        struct frame *frame = arrival_frame(history->entries[i].arrival);
        bytes += array_bytes(frame_find_role(frame, ITEM_PICTURE)->array);
        frame_unref(frame);
    }
    return bytes;
}

static void the_held_frame_stays_and_a_shared_layer_counts_once(void **state)
{
    (void)state;
    enum { LAYER_BYTES = 400000, CAP = 1000000 };
    struct item *layer = make_item(ITEM_VOLUME, LAYER_BYTES);
    struct frame_history history = {0};
    uint32_t seed = 7;
    for (int number = 0; number < 2000; number++) {
        if (number % 100 == 50)
            frame_history_hold(&history, test_random(&seed) % history.count);
        const struct arrival *held = history.held;
        add(&history, number, 1 + test_random(&seed) % 100000, layer,
            (struct history_limits){2 + (int)(test_random(&seed) % 20), CAP, true});
        assert_true(!held || history.entries[frame_history_held(&history)].arrival == held);
        assert_int_equal(number_at(&history, history.count - 1), number);
        assert_in_range(history.bytes, element_bytes_of(&history) + LAYER_BYTES, CAP);
        assert_true(history.count >= MIN(number + 1, 5));
    }
    frame_history_clear(&history);
    item_unref(layer);
}

struct admitted {
    int count;
    int64_t longest_gap;
};

/* Over a minute. */
static struct admitted admit(int64_t interval, size_t bytes, bool is_watched)
{
    struct store_rate rate = {0};
    struct admitted admitted = {0};
    for (int64_t now = SECOND, last = now; now < 61 * SECOND; now += interval) {
        store_rate_note_frame(&rate, now);
        if (!store_rate_admit(&rate, bytes, is_watched))
            continue;
        admitted = (struct admitted){admitted.count + 1, MAX(admitted.longest_gap, now - last)};
        last = now;
    }
    return admitted;
}

static void frames_are_stored_twice_a_second_at_least_and_within_the_rates(void **state)
{
    (void)state;
    for (int64_t interval = MILLISECOND; interval < SECOND / 2; interval += 7 * MILLISECOND)
        assert_in_range(admit(interval, 1 << 30, false).longest_gap, 1, SECOND / 2);
    assert_in_range(admit(MILLISECOND, 100, false).count, 60 * 30, 61 * 30);
    assert_in_range(admit(MILLISECOND, 10000000, false).count, 60 * 10, 61 * 10);
    assert_in_range(admit(MILLISECOND, 25000000, true).count, 60 * 40, 61 * 40);
    assert_int_equal(admit(20 * MILLISECOND, 8000000, true).count, 60 * 50);
}

static struct frame_stamp stamp_of(void *steps, int64_t index)
{
    return (struct frame_stamp){((int64_t *)steps)[index]};
}

static void a_request_finds_its_frame(void **state)
{
    (void)state;
    int64_t steps[] = {90, 99, 0, 10, 10, 50}; /* the first two are an earlier run's */
    struct stored_list list = {stamp_of, steps, 6, .present = 5, .held = -1, .first_of_run = 2};
    assert_int_equal(seek_find((struct seek){SEEK_STEP, 12}, &list), 4);
    assert_int_equal(seek_find((struct seek){SEEK_STEP, 99}, &list), 5);
    assert_int_equal(seek_find((struct seek){SEEK_BACK, 0}, &list), -1);
    assert_int_equal(seek_find((struct seek){SEEK_BACK, 99}, &list), 0);
    assert_int_equal(seek_find((struct seek){.by = -1}, &list), 4);
    assert_int_equal(seek_find((struct seek){.by = 1}, &list), -1);
    list.held = 4;
    assert_int_equal(seek_find((struct seek){.by = 1}, &list), -1);
    list.present = 6; /* the live frame is not stored */
    assert_int_equal(seek_find((struct seek){.by = 1}, &list), 5);
    assert_int_equal(seek_find((struct seek){SEEK_BACK, 1}, &list), 5);
    struct stored_list none = {stamp_of, steps, 0, .present = -1, .held = -1};
    assert_int_equal(seek_find((struct seek){SEEK_BACK, 3}, &none), -1);
    assert_int_equal(seek_find((struct seek){SEEK_STEP, 3, -1}, &none), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_is_spanned_evenly_within_its_memory),
        cmocka_unit_test(small_frames_are_bounded_by_their_count),
        cmocka_unit_test(the_held_frame_stays_and_a_shared_layer_counts_once),
        cmocka_unit_test(frames_are_stored_twice_a_second_at_least_and_within_the_rates),
        cmocka_unit_test(a_request_finds_its_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
