#include "base/embedded.h"

#include <string.h>

/* CMake writes assets.inc, with one ASSET(symbol, name, path) per file. */
#define ASSET(symbol, name, path)                                                                  \
    __asm__(".pushsection .rodata\n.balign 16\n" #symbol ": .incbin \"" path "\"\n" #symbol        \
            "_end: .byte 0\n.popsection");                                                         \
    extern const char symbol[], symbol##_end[]; // NOLINT(bugprone-macro-parentheses)
#include "assets.inc"
#undef ASSET

#define ASSET(symbol, name, path) {name, symbol, symbol##_end},
const struct embedded embedded_files[] = {
#include "assets.inc"
    {0},
};

const struct embedded *embedded_find(const char *name)
{
    for (const struct embedded *file = embedded_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}
