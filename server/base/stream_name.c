#include "base/stream_name.h"

#include <glib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

static bool suits_name(gunichar character)
{
    if (character < 0x80)
        return g_ascii_isalnum(character) || character == '_' || character == '-';
    return g_unichar_isgraph(character) && !g_unichar_isspace(character);
}

static bool is_printable(gunichar character)
{
    return !g_unichar_iscntrl(character);
}

static bool is_made_of(const char *text, bool (*suits)(gunichar))
{
    if (!text[0] || !g_utf8_validate(text, -1, NULL) ||
        g_utf8_strlen(text, -1) > STREAM_NAME_MOST_CHARACTERS)
        return false;
    for (; *text; text = g_utf8_next_char(text))
        if (!suits(g_utf8_get_char(text)))
            return false;
    return true;
}

bool stream_label_check(const char *label, struct error *error)
{
    return is_made_of(label, is_printable) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "a stream's name is 1 to %d characters of UTF-8, with no control character",
                STREAM_NAME_MOST_CHARACTERS);
}

bool stream_name_is_valid(const char *name)
{
    return is_made_of(name, suits_name);
}

void stream_name_from_text(char name[STREAM_NAME_SIZE], const char *text)
{
    char *valid = text_from_bytes(text[0] ? text : "_"), *to = name;
    const char *at = valid;
    for (int i = 0; *at && i < STREAM_NAME_MOST_CHARACTERS; i++, at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        to += g_unichar_to_utf8(suits_name(character) && character != 0xfffd ? character : '_', to);
    }
    *to = '\0';
    free(valid);
}

void stream_name_from_path(char name[STREAM_NAME_SIZE], const char *path)
{
    char *stem = path_stem(path);
    stream_name_from_text(name, stem);
    free(stem);
}

void stream_name_with_number(char name[STREAM_NAME_SIZE], const char *stem, int number)
{
    char suffix[16] = "";
    if (number > 1)
        text_print(suffix, sizeof suffix, "-%d", number);
    g_utf8_strncpy(name, stem, STREAM_NAME_MOST_CHARACTERS - strlen(suffix));
    g_strlcat(name, suffix, STREAM_NAME_SIZE);
}
