/* A client's message, through to the values that it sets. */
#include "base/memory.h"
#include "net/control.h"
#include "stream/controls.h"
#include "support.h"

enum { MAX_DEPTH = 8 };

/* With the stream's own, there is one of each type. */
static const struct param declared[] = {
    {"tint", .type = PARAM_COLOR},
    {"count", .type = PARAM_INT},
    {"title", .type = PARAM_TEXT},
};

static void apply(const json_t *update)
{
    struct controls controls;
    controls_init(&controls);
    struct error error = {0};
    REQUIRE(param_list_add(&controls.declared, declared, COUNT_OF(declared), &error) &&
            controls_build(&controls, &(struct chain){.uses = USES_TIME | USES_POINTER | USES_KEYS},
                           &error));
    json_t *before = controls_values(&controls),
           *set = controls_set(&controls, (struct update){update}, &error);
    json_t *after = controls_values(&controls);
    REQUIRE(json_object_size(after) == json_object_size(before));
    if (!set) {
        fuzz_check_error(&error);
        REQUIRE(json_equal(before, after));
    }
    struct settings settings = {0};
    controls_take(&controls, &settings);
    REQUIRE(settings.view_width > 0 && settings.view_height > 0);
    settings_release(&settings);
    json_decref(before);
    json_decref(after);
    json_decref(set);
    controls_release(&controls);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct control control;
    json_t *message = control_parse(data, size, MAX_DEPTH, &error);
    if (!message || !control_read(message, &control, &error))
        fuzz_check_error(&error);
    else if (control.type == CONTROL_SET)
        apply(control.params);
    json_decref(message);
    return 0;
}
