/* One line of a recording: as samples of a curve, and as the description of an array. */
#include <stdlib.h>
#include <string.h>

#include "sources/recording/curve_lines.h"
#include "sources/recording/format.h"
#include "support.h"

static void read_as_samples(char *text)
{
    struct curve_line parsed;
    if (curve_line_parse(&(struct line){text, strlen(text)}, &parsed))
        REQUIRE(parsed.name && parsed.run && parsed.count > 0);
    curve_line_release(&parsed);
}

/* Whatever is accepted is written again as something that is accepted. */
static void read_as_description(const json_t *description, bool must_fit)
{
    struct array array;
    struct error error;
    REQUIRE(array_create(&array, ELEMENT_U8, 2, (int64_t[]){6, 8}, &error));
    bool fits = recording_apply_description(&array, description, &error);
    json_t *written = fits && !must_fit ? recording_describe_array(&array) : NULL;
    REQUIRE(fits || !must_fit);
    if (!fits)
        fuzz_check_error(&error);
    array_release(&array);
    if (written)
        read_as_description(written, true);
    json_decref(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    json_t *description = json_loads(text, 0, NULL);
    read_as_description(description, false);
    json_decref(description);
    read_as_samples(text);
    free(text);
    return 0;
}
