/* A .cu file, up to the text that a compiler would get. Nothing is compiled. */
#include "base/memory.h"
#include "passes/kernel/source.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *code = fuzz_text(data, size);
    fuzz_offer("fuzz.cu", code);
    struct pass *pass = fuzz_pass();
    struct kernel_source source;
    struct error error = {0};
    if (!kernel_source_read(&source, pass, &(struct pass_spec){.path = "fuzz.cu"}, &error))
        fuzz_check_error(&error);
    kernel_source_release(&source);
    pass_close(pass);
    fuzz_offer("", NULL);
    free(code);
    return 0;
}
