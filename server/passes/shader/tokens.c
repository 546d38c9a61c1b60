#include "passes/shader/tokens.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"

enum { MARGIN = 4 };

static size_t token_length(const char *text)
{
    bool is_number = isdigit((unsigned char)text[text[0] == '.']);
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (is_number && text[length] == '.'))
        length++;
    return MAX(length, 1);
}

/* An extension that WebGL needs is mostly part of OpenGL already, so none is required. */
static void keep_extension(struct tokens *tokens, const char *directive)
{
    char name[128];
    if (sscanf(directive, "#extension %127[A-Za-z0-9_]", name) == 1 && strcmp(name, "all") != 0)
        token_add(&tokens->extensions, "#extension %s : enable\n", name);
}

/* Only counts them if `tokens` is NULL. */
static size_t scan(struct tokens *tokens, const char *code)
{
    size_t count = 0;
    int line = 1;
    for (const char *at = code; *at;) {
        if (isspace((unsigned char)*at)) {
            line += *at++ == '\n';
        } else if (*at == '#') {
            if (tokens)
                keep_extension(tokens, at);
            at = strchrnul(at, '\n');
        } else {
            size_t length = token_length(at);
            if (tokens)
                tokens->first[count] = (struct token){
                    .text = text_format("%.*s", (int)length, at),
                    .line = line,
                    .is_spaced = at > code && isspace((unsigned char)at[-1]),
                };
            count++;
            at += length;
        }
    }
    return count;
}

/* A bracket that is never closed stays its own partner. */
static void match_brackets(struct tokens *tokens)
{
    struct token *open = NULL;
    for (struct token *token = tokens->first - MARGIN; token < tokens->end + MARGIN; token++) {
        if (!token->text)
            token->text = text_format("%s", "");
        token->partner = token;
        if (open && token_is_among(token, ") ] }")) {
            token->partner = open;
            open->partner = token;
            open = open->parent;
        }
        token->parent = open;
        if (token_is_among(token, "( [ {"))
            open = token;
    }
}

void tokens_split(struct tokens *tokens, const char *code)
{
    size_t count = scan(NULL, code);
    struct token *all = memory_zeroed(MARGIN + count + MARGIN, sizeof *all);
    *tokens = (struct tokens){.first = all + MARGIN, .end = all + MARGIN + count};
    scan(tokens, code);
    match_brackets(tokens);
}

void tokens_print(const struct tokens *tokens, FILE *out)
{
    int line = 1;
    FOR_EACH_TOKEN (token, tokens) {
        for (; line < token->line; line++)
            fputc('\n', out);
        fprintf(out, "%s%s%s%s", token->is_spaced ? " " : "", token->before ? token->before : "",
                token->text, token->after ? token->after : "");
    }
    fputc('\n', out);
}

void tokens_release(struct tokens *tokens)
{
    if (!tokens->first)
        return;
    for (struct token *token = tokens->first - MARGIN; token < tokens->end + MARGIN; token++) {
        free(token->text);
        free(token->before);
        free(token->after);
    }
    free(tokens->first - MARGIN);
    free(tokens->extensions);
    *tokens = (struct tokens){0};
}

struct token *tokens_find(const struct tokens *tokens, const char *word)
{
    FOR_EACH_TOKEN (token, tokens)
        if (token_is(token, word) && !token_is(token - 1, "."))
            return token;
    return NULL;
}

bool token_is(const struct token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

bool token_is_word(const struct token *token)
{
    return isalpha((unsigned char)*token->text) || *token->text == '_';
}

bool word_is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

bool token_is_among(const struct token *token, const char *words)
{
    return word_is_among(token->text, words);
}

struct token *token_seek(struct token *token, const char *text)
{
    while (*token->text && !token_is(token, text) && token->partner >= token)
        token = token->partner + 1;
    return token;
}

int token_count_arguments(struct token *open)
{
    if (token_is_among(open + 1, ") void"))
        return 0;
    int count = 1;
    for (struct token *at = token_seek(open + 1, ","); token_is(at, ",");
         at = token_seek(at + 1, ","))
        count++;
    return count;
}

static char *format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort(); /* as every small allocation does */
    return text;
}

void token_replace(struct token *token, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    free(token->text);
    token->text = text;
}

void token_add(char **side, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *addition = format_list(format, arguments);
    va_end(arguments);
    char *joined = text_format("%s%s", *side ? *side : "", addition);
    free(addition);
    free(*side);
    *side = joined;
}
