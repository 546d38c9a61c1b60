/* The translation between GLSL's dialects. Nothing is compiled. */
#include "base/memory.h"
#include "passes/shader/dialect.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *code = fuzz_text(data, size);
    for (enum glsl_role role = ROLE_VERTEX; role <= ROLE_FRAGMENT_ALONE; role++) {
        struct dialect dialect = {0};
        dialect_translate(&dialect, code, role);
        dialect_release(&dialect);
    }
    free(code);
    return 0;
}
