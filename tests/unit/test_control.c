/* The golden control messages, which the page's tests read too. */
#include <string.h>

#include "base/memory.h"
#include "net/control.h"
#include "support.h"

static bool is_accepted(const json_t *golden, struct error *error)
{
    char *text = json_dumps(golden, 0);
    struct control control;
    json_t *message = control_parse(text, strlen(text), 16, error);
    bool ok = message && control_read(message, &control, error);
    json_decref(message);
    free(text);
    return ok;
}

static void golden_messages_are_accepted_or_refused(UNUSED void **state)
{
    json_t *golden = json_load_file(SOURCE_DIR "/proto/golden/messages.json", 0, NULL), *message;
    assert_true(json_array_size(json_object_get(golden, "accepted")) > 0);
    struct error error;
    size_t i;
    json_array_foreach (json_object_get(golden, "accepted"), i, message)
        assert_true(is_accepted(message, &error));
    json_array_foreach (json_object_get(golden, "refused"), i, message) {
        assert_false(is_accepted(message, &error));
        assert_int_equal(error.code, ERROR_BAD_REQUEST);
    }
    json_decref(golden);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(golden_messages_are_accepted_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
