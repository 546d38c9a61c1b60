#include "passes/kernel/source.h"

#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "passes/header.h"
#include "passes/kernel/constants.h"

static bool add_embedded(struct listing *listing, const char *path, struct error *error)
{
    char *code = file_read_text(path, error);
    bool ok = code && listing_add(listing, (struct watcher){0}, path, code, error);
    free(code);
    return ok;
}

/* The previous pass may be read with no header to declare it. */
static bool imply_input(struct pass *pass, const struct listing *code, struct error *error)
{
    return pass->input_count > 0 || !listing_mentions(code, "inputImage") ||
           pass_add_input(pass, "inputImage", error);
}

/* Our own code goes before the parameters and the user's macros, which could rename its words. */
static bool assemble(struct kernel_source *source, const struct pass *pass, const char *path,
                     struct listing *code, struct error *error)
{
    struct listing whole;
    listing_open(&whole);
    bool ok =
        add_embedded(&whole, ":/kernels/user/prelude.cuh", error) &&
        (!code->wants_vector_math || add_embedded(&whole, ":/kernels/user/vector_math.cuh", error));
    listing_write_place(whole.text, path, 1);
    constants_declare(pass, whole.text);
    fputs(listing_text(code), whole.text);
    const char *function = source->makes_vertices ? "vertex(" : "pixel(";
    listing_point_at(code, function, whole.text);
    fprintf(whole.text,
            "float4 farglass::farglass_function(int farglass_x, int farglass_y) "
            "{ return ::%sfarglass_x, farglass_y); }\n",
            function);
    source->text = text_format("%s", listing_text(&whole));
    listing_close(&whole);
    return ok;
}

static bool read_code(struct kernel_source *source, struct pass *pass, const struct pass_spec *spec,
                      const char *text, struct error *error)
{
    const char *path = spec->path;
    struct listing code;
    listing_open(&code);
    bool ok =
        listing_add(&code, spec->watcher, path, text, error) && imply_input(pass, &code, error);
    source->makes_vertices =
        !listing_mentions(&code, "pixel(") && listing_mentions(&code, "vertex(");
    if (ok && !source->makes_vertices && !listing_mentions(&code, "pixel("))
        ok = FAIL(error, ERROR_COMPILE,
                  "%s:1: a kernel must define __device__ float4 pixel(int x, int y), or vertex() "
                  "in its place",
                  path);
    pass->uses = constants_uses(&code);
    ok = ok && assemble(source, pass, path, &code, error);
    listing_close(&code);
    return ok;
}

bool kernel_source_read(struct kernel_source *source, struct pass *pass,
                        const struct pass_spec *spec, struct error *error)
{
    *source = (struct kernel_source){0};
    char *text = spec->code ? text_format("%s", spec->code) : file_read_text(spec->path, error);
    bool ok = text && (source->header = header_read(pass, spec->path, text, error)) &&
              layout_read(&source->layout, source->header, spec->path, text, error) &&
              read_code(source, pass, spec, text, error);
    free(text);
    return ok;
}

void kernel_source_release(struct kernel_source *source)
{
    free(source->text);
    json_decref(source->header);
}
