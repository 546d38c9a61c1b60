/* What a viewer is sent of a picture's annotations, on fast links and slow ones. */
#include <string.h>

#include "base/memory.h"
#include "sinks/delivery/annotation_sender.h"
#include "support.h"

#define FAST 125.0 /* bytes per microsecond: 1 Gbit/s */
#define SLOW 0.25  /* 2 Mbit/s */

enum { LARGE = 400000 };

struct rig {
    struct annotations latest;
    struct annotation_sender sender;
    struct annotation_piece pieces[MAX_ANNOTATIONS];
};

/* A picture with a step, and with boxes whose text is all `digit`, unless that is 0. */
static void show(struct rig *rig, int step, char digit)
{
    struct error error;
    struct annotations picture = {0};
    struct blob *boxes = blob_create(LARGE, &error);
    memset(boxes->data, digit, LARGE);
    annotations_add(&picture, "step", json_integer(step));
    annotations_add_text(&picture, "boxes", digit ? boxes : NULL);
    annotations_update(&rig->latest, &picture);
    annotations_clear(&picture);
    blob_unref(boxes);
}

static bool lacks(const struct rig *rig)
{
    return annotation_sender_lacks(&rig->sender, &rig->latest);
}

/* Returns how many bytes the frame carries. */
static size_t send_frame(struct rig *rig, double rate)
{
    annotation_sender_offer(&rig->sender, &rig->latest);
    assert_int_equal(annotation_sender_take(&rig->sender, rate, rig->pieces), rig->latest.count);
    size_t bytes = 0;
    for (int i = 0; i < rig->latest.count; i++) {
        bytes += rig->pieces[i].length;
        blob_unref(rig->pieces[i].json);
    }
    return bytes;
}

static void release(struct rig *rig)
{
    annotation_sender_reset(&rig->sender);
    annotations_clear(&rig->latest);
}

static void sends_only_what_has_changed(UNUSED void **state)
{
    struct rig rig = {0};
    assert_false(lacks(&rig));
    show(&rig, 7, '1');
    assert_int_equal(send_frame(&rig, FAST), 1 + LARGE);
    show(&rig, 7, '1');
    assert_false(lacks(&rig));
    show(&rig, 10, '1');
    assert_true(lacks(&rig));
    assert_int_equal(send_frame(&rig, FAST), 2);
    assert_int_equal(rig.pieces[1].offset, LARGE);

    show(&rig, 10, 0);
    annotation_sender_offer(&rig.sender, &rig.latest);
    assert_true(lacks(&rig)); /* until a frame has told that the boxes have gone */
    assert_int_equal(send_frame(&rig, FAST), 0);
    assert_false(lacks(&rig));
    release(&rig);
}

static void lets_pictures_go_ahead_on_a_slow_link(UNUSED void **state)
{
    struct rig rig = {0};
    for (int step = 1; step <= 9; step++) {
        show(&rig, step, (char)('0' + step));
        assert_int_equal(send_frame(&rig, SLOW), 1);
    }
    size_t sent = 0;
    while (lacks(&rig)) {
        size_t bytes = send_frame(&rig, SLOW);
        assert_in_range(bytes, 1, SLOW * 25000);
        assert_int_equal(rig.pieces[1].offset, sent);
        sent += bytes;
    }
    assert_int_equal(sent, LARGE);
    release(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sends_only_what_has_changed),
        cmocka_unit_test(lets_pictures_go_ahead_on_a_slow_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
