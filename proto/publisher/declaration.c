#include "declaration.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"

enum { MOST_OPTIONS = 256, MOST_TEXT_BYTES = 8192 };

static const char *const type_names[] = {"float", "int", "bool", "enum", "event"};

static bool has_limits(const farglass_param_options *options)
{
    return options->control <= FARGLASS_INTEGER && (options->min != 0 || options->max != 0);
}

static const char *find_fault_in_number(double initial, const farglass_param_options *options)
{
    int choices = 0;
    while (options->options && options->options[choices])
        choices++;
    if ((unsigned)options->control > FARGLASS_BUTTON)
        return "there is no such kind of control";
    if (!isfinite(initial) || !(options->min <= options->max))
        return "the default must be finite, and min at most max";
    if (options->control != FARGLASS_SLIDER &&
        (fabs(initial) >= 0x1p53 || initial != (double)(int64_t)initial))
        return "the default must be an integer, and nearer to zero than 2^53";
    if (options->control == FARGLASS_CHOICE &&
        (initial < 0 || initial >= choices || choices > MOST_OPTIONS))
        return "a choice has up to 256 options, and its default is one of them";
    return NULL;
}

const char *declaration_check(struct declaration *declared)
{
    const farglass_param_options *options = declared->options;
    const char *name = declared->name, *text = declared->text;
    if (!*name || name[strspn(name, NAME_CHARACTERS)] || strlen(name) > PARAM_NAME_LENGTH)
        return "a name has 1 to 64 of A-Z a-z 0-9 _ -; its label may be any text";
    if (text && (strlen(text) > MOST_TEXT_BYTES || !is_utf8(text)))
        return "a text's default has up to 8192 bytes of UTF-8";
    const char *fault = find_fault_in_number(declared->initial, options);
    if (!fault && has_limits(options))
        declared->initial = MIN(MAX(declared->initial, options->min), options->max);
    return fault;
}

static void write_description(FILE *out, const struct declaration *declared)
{
    const farglass_param_options *options = declared->options;
    const char *name = declared->name;
    double initial = declared->initial;
    fputs("{\"name\":", out);
    write_json_string(out, name);
    fprintf(out,
            ",\"type\":\"%s\",\"label\":", declared->text ? "text" : type_names[options->control]);
    write_json_string(out, options->label ? options->label : name);
    if (has_limits(options) && isfinite(options->min))
        fprintf(out, ",\"min\":%.17g", options->min);
    if (has_limits(options) && isfinite(options->max))
        fprintf(out, ",\"max\":%.17g", options->max);
    if (declared->text) {
        fputs(",\"default\":", out);
        write_json_string(out, declared->text);
    } else if (options->control == FARGLASS_CHOICE) {
        fputs(",\"options\":", out);
        write_json_strings(out, options->options);
        fputs(",\"default\":", out);
        write_json_string(out, options->options[(int)initial]);
    } else if (options->control == FARGLASS_SWITCH) {
        fprintf(out, ",\"default\":%s", initial ? "true" : "false");
    } else if (options->control != FARGLASS_BUTTON) {
        fprintf(out, ",\"default\":%.17g", initial);
    }
    fputc('}', out);
}

/* In the C locale, whatever the program's own is: JSON has no decimal commas. */
char *declaration_write(const struct declaration *declared)
{
    char *description = NULL;
    size_t size = 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    FILE *out = open_memstream(&description, &size);
    if (out)
        write_description(out, declared);
    uselocale(before);
    freelocale(plain);
    if (out && fclose(out) == 0 && size <= WIRE_MOST_BYTES)
        return description;
    fail(FARGLASS_ERROR_ARGUMENT, "%s: its label and options must fit in %d bytes", declared->name,
         WIRE_MOST_BYTES);
    free(description);
    return NULL;
}
