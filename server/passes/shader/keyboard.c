#include "passes/shader/keyboard.h"

#include <stdlib.h>
#include <string.h>

#include "data/pass.h"

enum { BACKSPACE = 8, KEYBOARD_ROWS = 3 };

static bool has_word(struct token *first, const struct token *end, const char *part)
{
    for (struct token *token = first; token < end; token++)
        if (token_is_word(token) && strcasestr(token->text, part))
            return true;
    return false;
}

/* A whole number on its own, or else -1. */
static long whole_number(const struct token *first, const struct token *end)
{
    char *rest;
    long number = strtol(first->text, &rest, 10);
    return end == first + 1 && rest > first->text && !*rest ? number : -1;
}

/* `open` is the parenthesis of the vec2 or ivec2. Sound is read along fixed rows too, but at
 * columns that vary, and in code that has no reason to speak of keys. */
static bool is_key_position(struct token *open, bool mentions_keys)
{
    struct token *comma = token_seek(open + 1, ","), *close = open->partner;
    if (!token_is(comma, ","))
        return false;
    if (has_word(open, comma, "key"))
        return true;
    long column = whole_number(open + 1, comma), row = whole_number(comma + 1, close);
    bool is_code = column >= BACKSPACE && column < KEY_COUNT && row >= 0 && row < KEYBOARD_ROWS;
    return is_code || (mentions_keys && !has_word(comma, close, ""));
}

static bool reads_key(struct token *channel, bool mentions_keys)
{
    return token_is_among(channel - 2, "texelFetch texture fg_texture textureLod") &&
           token_is(channel + 1, ",") && token_is_among(channel + 2, "ivec2 vec2") &&
           token_is(channel + 3, "(") && is_key_position(channel + 3, mentions_keys);
}

bool keyboard_is_channel(const struct tokens *tokens, const char *channel, bool mentions_keys)
{
    bool is_read = false;
    FOR_EACH_TOKEN (token, tokens) {
        if (!token_is(token, channel) || token->is_declared)
            continue;
        if (!reads_key(token, mentions_keys))
            return false;
        is_read = true;
    }
    return is_read;
}
