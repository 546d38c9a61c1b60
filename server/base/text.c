#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

void text_print(char *to, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to, size, format, arguments);
    va_end(arguments);
    text_repair(to);
}

/* The length of the well-formed UTF-8 sequence at `text`, or 0. */
static int sequence_length(const char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    int length = bytes[0] >> 5 == 6 ? 2 : bytes[0] >> 4 == 14 ? 3 : bytes[0] >> 3 == 30 ? 4 : 0;
    unsigned point = bytes[0] & 0x7fu >> length;
    for (int i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fu);
    }
    bool is_surrogate = point >> 11 == 0xd800 >> 11;
    return point < least[length] || point > 0x10ffff || is_surrogate ? 0 : length;
}

void text_repair(char *text)
{
    while (*text) {
        int length = sequence_length(text);
        if (length == 0)
            *text = '?';
        text += MAX(length, 1);
    }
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
         at += MAX(sequence_length(at), 1))
        name[count++] = strchr(NAME_CHARACTERS, *at) ? *at : '_';
    if (count == 0)
        name[count++] = '_';
    name[count] = '\0';
}

void name_from_path(char name[NAME_SIZE], const char *path)
{
    const char *file = strcmp(path, "-") == 0 ? "stdin" : basename(path);
    const char *dot = strrchr(file, '.');
    name_from_text(name, file, dot && dot != file ? (size_t)(dot - file) : strlen(file));
}

void name_with_number(char name[NAME_SIZE], const char *stem, int number)
{
    int room = NAME_SIZE - 1 - snprintf(NULL, 0, "-%d", number);
    text_print(name, NAME_SIZE, "%.*s-%d", room, stem, number);
}
