/* An ISF header, with its PASSES. */
#include "base/memory.h"
#include "passes/header.h"
#include "passes/shader/steps.h"
#include "support.h"

/* The page gets each description, and may send a default back. */
static void check_param(const struct param *param)
{
    struct error error;
    struct value value;
    json_t *description = param_describe(param), *initial = param_write(param, &param->initial);
    REQUIRE(description && param_read(param, initial, &value, &error));
    json_decref(description);
    json_decref(initial);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *code = fuzz_text(data, size);
    struct pass *pass = fuzz_pass();
    struct steps steps = {0};
    struct error error = {0};
    json_t *header = header_read(pass, "fuzz.fs", code, &error);
    if (!header || !steps_read(&steps, header, &pass->params, &error))
        fuzz_check_error(&error);
    for (int i = 0; header && i < pass->params.count; i++)
        check_param(&pass->params.items[i]);
    REQUIRE(header_line_of(code, "PASSES") >= 1);
    steps_release(&steps);
    json_decref(header);
    pass_close(pass);
    free(code);
    return 0;
}
