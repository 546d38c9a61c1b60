#include "meshes.h"

/* The input is its own library of materials too, since each reader passes over the other's lines.
 */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    fuzz_offer("m.mtl", text);
    fuzz_mesh("input.obj", data, size);
    free(text);
    return 0;
}
