/* The expression for a target's WIDTH, which must give a usable size whatever it computes. */
#include "base/memory.h"
#include "passes/shader/steps.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    json_t *header = json_pack("{s[{ss ss}]}", "PASSES", "TARGET", "small", "WIDTH", text);
    struct param_list params = {&(struct param){.name = "scale"}, 1};
    struct steps steps = {0};
    struct error error = {0};
    if (steps_read(&steps, header, &params, &error)) {
        struct pass_run run = {.moment = &(struct moment){0}, .shape = {640, 360, 4, SAMPLE_U8}};
        steps_start_frame(&steps, &run, (double[]){0.5}, 1);
        int width = target_shape(steps.targets, run.shape).width;
        REQUIRE(width >= 1 && width <= SHAPE_MAX_SIDE + 1);
    } else {
        fuzz_check_error(&error);
    }
    steps_release(&steps);
    json_decref(header);
    free(text);
    return 0;
}
