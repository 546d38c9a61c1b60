#include "base/text.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

char *text_format(const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = memory_zeroed(size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

char *text_from_bytes(const char *bytes)
{
    return g_utf8_make_valid(bytes, -1); /* GLib allocates with malloc() */
}

void text_vprint(char *to, size_t size, const char *format, va_list arguments)
{
    vsnprintf(to, size, format, arguments);
    char *text = text_from_bytes(to);
    const char *end; /* of the last whole character that fits */
    g_utf8_validate_len(text, strnlen(text, size - 1), &end);
    g_strlcpy(to, text, end - text + 1);
    free(text);
}

void text_print(char *to, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprint(to, size, format, arguments);
    va_end(arguments);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool name_is_valid(const char *name)
{
    size_t length = strspn(name, NAME_CHARACTERS);
    return length > 0 && length < NAME_SIZE && name[length] == '\0';
}

void name_from_text(char name[NAME_SIZE], const char *text, size_t length)
{
    int count = 0;
    for (const char *at = text; at < text + length && count < NAME_SIZE - 1;
         at = g_utf8_find_next_char(at, NULL))
        name[count++] = strchr(NAME_CHARACTERS, *at) ? *at : '_';
    if (count == 0)
        name[count++] = '_';
    name[count] = '\0';
}

void name_from_path(char name[NAME_SIZE], const char *path)
{
    char *stem = path_stem(path);
    name_from_text(name, stem, strlen(stem));
    free(stem);
}

void name_with_number(char name[NAME_SIZE], const char *stem, int number)
{
    int room = NAME_SIZE - 1 - snprintf(NULL, 0, "-%d", number);
    text_print(name, NAME_SIZE, "%.*s-%d", room, stem, number);
}
