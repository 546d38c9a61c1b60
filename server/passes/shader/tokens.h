/* Preprocessed GLSL as a list of tokens that can be edited and printed again, each on its own line.
 * Grammar and types are the driver's business: code that makes no sense passes through. */
#pragma once

#include <stdio.h>

#include "base/text.h"

struct token {
    char *text;           /* a word, a number or one other character */
    char *before, *after; /* added text, or NULL */
    int line;
    bool is_spaced;        /* from the token before it */
    bool is_declared;      /* it is the name in a declaration */
    struct token *partner; /* of a bracket, the other one. Any other token is its own partner */
    struct token *parent;  /* the opening bracket around it, or NULL */
};

/* Before `first` and from `end` on stand a few empty tokens, so looking around is safe. */
struct tokens {
    struct token *first, *end;
    char *extensions; /* the #extension lines */
};

#define FOR_EACH_TOKEN(item, list)                                                                 \
    for (struct token * (item) = (list)->first; (item) < (list)->end; (item)++)

void tokens_split(struct tokens *tokens, const char *code);
void tokens_print(const struct tokens *tokens, FILE *out);
void tokens_release(struct tokens *tokens);

/* The first use of `word` that is not a member's name, or NULL. */
struct token *tokens_find(const struct tokens *tokens, const char *word);

bool token_is(const struct token *token, const char *text);
bool token_is_word(const struct token *token);

/* `words` have a space between them. */
bool token_is_among(const struct token *token, const char *words);
bool word_is_among(const char *word, const char *words);

/* The first `text` from `token` on that is within the same brackets, or else the token that closes
 * them. */
struct token *token_seek(struct token *token, const char *text);

/* How many arguments or parameters follow this opening parenthesis. */
int token_count_arguments(struct token *open);

void token_replace(struct token *token, const char *format, ...) PRINTF_LIKE(2);

/* Adds to a token's `before` or `after`. */
void token_add(char **side, const char *format, ...) PRINTF_LIKE(2);
