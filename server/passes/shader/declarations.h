/* Where names are declared. After preprocessing, a type followed by a word can be nothing else. */
#pragma once

#include "passes/shader/tokens.h"

enum declared_as { AS_GLOBAL, AS_LOCAL, AS_MEMBER, AS_PARAMETER, AS_FUNCTION };

struct declaration {
    enum declared_as as;
    struct token *start;   /* its first qualifier, or else its type */
    struct token *type;    /* a word, or the closing brace of a struct that is defined here */
    struct token *members; /* the opening brace of its type, if that is a struct */
    struct token *name;
    struct token *next; /* what follows the name and its dimensions */
    int dimensions;
};

struct declarations {
    struct declaration *first, *end; /* in the order of their types */
};

#define FOR_EACH_DECLARATION(item, list)                                                           \
    for (const struct declaration *(item) = (list)->first; (item) < (list)->end; (item)++)

/* Also marks the tokens that are declared. The caller frees `first`. */
struct declarations declarations_find(const struct tokens *tokens);

/* The first that declares `name` in this way, or NULL. */
const struct declaration *declarations_lookup(const struct declarations *list, enum declared_as as,
                                              const char *name);

/* Whether it has one of these qualifiers, which have a space between them. */
bool declaration_has(const struct declaration *declaration, const char *qualifiers);

/* Whether the token names a scalar, vector or matrix type. */
bool token_is_numeric_type(const struct token *token);
