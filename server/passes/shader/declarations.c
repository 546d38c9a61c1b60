#include "passes/shader/declarations.h"

#include <fnmatch.h>

#include "base/memory.h"

#define QUALIFIERS                                                                                 \
    "const uniform in out inout varying attribute buffer shared highp mediump lowp flat smooth "   \
    "noperspective centroid invariant precise"

struct finder {
    struct declaration *items;
    int count, capacity;
    struct token **structs; /* the opening brace of each that has a name */
    int struct_count;
};

bool token_is_numeric_type(const struct token *token)
{
    return token_is_among(token, "float int uint bool double") ||
           fnmatch("@(?([biud])vec[234]|?(d)mat[234]?(x[234]))", token->text, FNM_EXTMATCH) == 0;
}

static bool opens_struct(const struct token *token)
{
    return token_is(token, "{") && (token_is(token - 1, "struct") || token_is(token - 2, "struct"));
}

/* The opening brace of the struct that the token names or closes, or NULL. */
static struct token *struct_of(const struct finder *finder, struct token *token)
{
    if (token_is(token, "}"))
        return opens_struct(token->partner) ? token->partner : NULL;
    for (int i = finder->struct_count - 1; i >= 0; i--) {
        struct token *open = finder->structs[i];
        bool is_visible = open->partner < token && (!open->parent || open->parent->partner > token);
        if (is_visible && token_is(open - 1, token->text))
            return open;
    }
    return NULL;
}

static struct token *skip_dimensions(struct token *token, int *count)
{
    for (; token_is(token, "["); token = token->partner + 1)
        ++*count;
    return token;
}

static struct token *first_qualifier(struct token *type)
{
    struct token *start = type;
    if (token_is(type, "}"))
        start = type->partner - (token_is(type->partner - 1, "struct") ? 1 : 2);
    while (true) {
        struct token *last = start - 1;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every token has a partner.
        struct token *before_bracket = last->partner - 1;
        if (token_is_among(last, QUALIFIERS))
            start = last;
        else if (token_is(last, ")") && token_is(before_bracket, "layout"))
            start = before_bracket;
        else
            return start;
    }
}

static enum declared_as classify(const struct token *name)
{
    const struct token *parent = name->parent;
    if (!parent)
        return token_is(name + 1, "(") ? AS_FUNCTION : AS_GLOBAL;
    if (token_is(parent, "("))
        return parent->parent ? AS_LOCAL : AS_PARAMETER;
    /* Outside functions, a brace that follows a word opens an interface block. */
    bool is_block = !parent->parent && token_is_word(parent - 1);
    return opens_struct(parent) || is_block ? AS_MEMBER : AS_LOCAL;
}

static void add(struct finder *finder, struct declaration declaration)
{
    if (finder->count == finder->capacity) {
        finder->capacity *= 2;
        finder->items = memory_resize(finder->items, finder->capacity, sizeof declaration);
    }
    declaration.next = skip_dimensions(declaration.name + 1, &declaration.dimensions);
    declaration.name->is_declared = true;
    finder->items[finder->count++] = declaration;
}

/* The name after the next comma of this statement, or NULL. */
static struct token *next_name(struct token *name)
{
    struct token *at = name;
    while (*at->text && !token_is_among(at, ", ;") && at->partner >= at)
        at = at->partner + 1;
    return token_is(at, ",") && token_is_word(at + 1) ? at + 1 : NULL;
}

static void find_after(struct finder *finder, struct token *type)
{
    struct declaration declaration = {.type = type};
    declaration.name = skip_dimensions(type + 1, &declaration.dimensions);
    if (!token_is_word(declaration.name))
        return;
    declaration.members = struct_of(finder, type);
    if (!declaration.members && !token_is_numeric_type(type) &&
        fnmatch("@(void|?([iu])sampler*)", type->text, FNM_EXTMATCH) != 0)
        return;
    declaration.start = first_qualifier(type);
    declaration.as = classify(declaration.name);
    bool is_list = declaration.as != AS_FUNCTION && declaration.as != AS_PARAMETER;
    do
        add(finder, declaration);
    while (is_list && (declaration.name = next_name(declaration.name)));
}

struct declarations declarations_find(const struct tokens *tokens)
{
    struct finder finder = {.items = NEW(struct declaration), .capacity = 1};
    FOR_EACH_TOKEN (token, tokens) {
        if (token_is(token, "{") && token_is(token - 2, "struct")) {
            finder.structs = memory_resize(finder.structs, finder.struct_count + 1, sizeof token);
            finder.structs[finder.struct_count++] = token;
        }
        if (token_is_word(token) || token_is(token, "}"))
            find_after(&finder, token);
    }
    free(finder.structs);
    return (struct declarations){finder.items, finder.items + finder.count};
}

const struct declaration *declarations_lookup(const struct declarations *list, enum declared_as as,
                                              const char *name)
{
    FOR_EACH_DECLARATION (declaration, list)
        if (declaration->as == as && token_is(declaration->name, name))
            return declaration;
    return NULL;
}

bool declaration_has(const struct declaration *declaration, const char *qualifiers)
{
    for (const struct token *at = declaration->start; at < declaration->type; at = at->partner + 1)
        if (token_is_among(at, qualifiers))
            return true;
    return false;
}
