/* The frame codec against the golden messages. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/frame.h"
#include "support.h"

enum { MESSAGE_MAX = 256 };

static size_t read_hex(const json_t *entry, uint8_t *bytes)
{
    const char *text = json_string_value(json_object_get(entry, "hex"));
    size_t size = 0;
    while (*text) {
        text += *text == ' ';
        bytes[size++] = strtol((char[]){text[0], text[1], 0}, NULL, 16);
        text += 2;
    }
    return size;
}

static json_int_t field(const json_t *entry, const char *name)
{
    assert_true(json_is_integer(json_object_get(entry, name)));
    return json_integer_value(json_object_get(entry, name));
}

static void check_header(const struct frame_header *header, const json_t *entry)
{
    assert_int_equal(header->codec, field(entry, "codec"));
    assert_int_equal(header->flags, field(entry, "flags"));
    assert_int_equal(header->number, field(entry, "number"));
    assert_int_equal(header->revision, field(entry, "revision"));
    assert_int_equal(header->width, field(entry, "width"));
    assert_int_equal(header->height, field(entry, "height"));
    assert_int_equal(header->rendered_at, field(entry, "rendered_at"));
    const json_t *shown = json_object_get(entry, "shown");
    for (int i = 0; i < 4; i++)
        assert_true(header->shown[i] == json_number_value(json_array_get(shown, i)));
    assert_int_equal(header->part_count, json_array_size(json_object_get(entry, "parts")));
}

static void check_message(const json_t *entry, bool is_canonical)
{
    uint8_t message[MESSAGE_MAX], bytes[MESSAGE_MAX];
    struct frame_header header;
    const uint8_t *at = frame_read_header(message, read_hex(entry, message), &header);
    assert_non_null(at);
    check_header(&header, entry);
    frame_write_header(bytes, &header);
    if (is_canonical)
        assert_memory_equal(bytes, message, FRAME_HEADER_SIZE);

    for (uint32_t i = 0; i < header.part_count; i++) {
        const json_t *expected = json_array_get(json_object_get(entry, "parts"), i);
        struct frame_part part;
        const uint8_t *data = frame_read_part(at, &part);
        assert_int_equal(part.x, field(expected, "x"));
        assert_int_equal(part.y, field(expected, "y"));
        assert_int_equal(part.width, field(expected, "width"));
        assert_int_equal(part.height, field(expected, "height"));
        assert_int_equal(part.length, read_hex(expected, bytes));
        assert_memory_equal(data, bytes, part.length);
        frame_write_part(bytes, &part);
        assert_memory_equal(bytes, at, FRAME_PART_HEADER_SIZE);
        at = data + part.length;
    }
}

static const json_t *entries(void **state, const char *group)
{
    const json_t *list = json_object_get(*state, group);
    assert_true(json_array_size(list) > 0);
    return list;
}

static void reads_and_writes_the_same_bytes(void **state)
{
    const json_t *list = entries(state, "written");
    for (size_t i = 0; i < json_array_size(list); i++)
        check_message(json_array_get(list, i), true);
}

static void accepts_later_versions(void **state)
{
    const json_t *list = entries(state, "accepted");
    for (size_t i = 0; i < json_array_size(list); i++)
        check_message(json_array_get(list, i), false);
}

static void refuses_broken_messages(void **state)
{
    const json_t *list = entries(state, "refused");
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint8_t message[MESSAGE_MAX];
        struct frame_header header;
        size_t size = read_hex(json_array_get(list, i), message);
        assert_null(frame_read_header(message, size, &header));
    }
}

static int load_golden(void **state)
{
    *state = json_load_file(SOURCE_DIR "/proto/golden/frames.json", 0, NULL);
    return !*state;
}

static int free_golden(void **state)
{
    json_decref(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_and_writes_the_same_bytes),
        cmocka_unit_test(accepts_later_versions),
        cmocka_unit_test(refuses_broken_messages),
    };
    return cmocka_run_group_tests(tests, load_golden, free_golden);
}
