#include "passes/shader/webgl.h"

#include <ctype.h>
#include <stdlib.h>

/* Past this many statements, the rest of a variable is left as it is. It bounds the text that
 * deeply nested structs would make. */
enum { MAX_STATEMENTS = 1024 };

struct zeroing {
    const struct declarations *declarations;
    char **statements;
    int count;
};

/* `place` is the declared variable, with its first `indexed` dimensions chosen. */
static void zero_place(struct zeroing *zeroing, const struct declaration *declaration,
                       const char *place, int indexed)
{
    int id = zeroing->count++;
    if (id >= MAX_STATEMENTS)
        return;
    if (indexed < declaration->dimensions) {
        token_add(zeroing->statements, "for(int fg_%d=0;fg_%d<%s.length();fg_%d++){", id, id, place,
                  id);
        char *element = text_format("%s[fg_%d]", place, id);
        zero_place(zeroing, declaration, element, indexed + 1);
        free(element);
        token_add(zeroing->statements, "}");
    } else if (declaration->members) {
        FOR_EACH_DECLARATION (member, zeroing->declarations) {
            if (member->name->parent != declaration->members)
                continue;
            char *field = text_format("%s.%s", place, member->name->text);
            zero_place(zeroing, member, field, 0);
            free(field);
        }
    } else if (token_is_numeric_type(declaration->type)) {
        token_add(zeroing->statements, "%s=%s(0);", place, declaration->type->text);
    }
}

static void add_statements(char **statements, const struct declarations *declarations,
                           const struct declaration *declaration)
{
    struct zeroing zeroing = {declarations, statements, 0};
    zero_place(&zeroing, declaration, declaration->name->text, 0);
}

static void zero_parameter(const struct declarations *declarations,
                           const struct declaration *parameter)
{
    struct token *body = parameter->name->parent->partner + 1;
    if (token_is(body, "{") && declaration_has(parameter, "out") &&
        !declaration_has(parameter, "in"))
        add_statements(&body->after, declarations, parameter);
}

/* The statements follow the declaration, so there must be no initialiser in between: it could
 * write to the variable. */
static void zero_local_aggregate(const struct declarations *declarations,
                                 const struct declaration *local)
{
    struct token *end = local->next;
    while (*end->text && !token_is_among(end, "; = }"))
        end++;
    if (token_is(end, ";") && token_is(local->name->parent, "{"))
        add_statements(&end->after, declarations, local);
}

static bool needs_zero(const struct declaration *declaration)
{
    return (declaration->as == AS_GLOBAL || declaration->as == AS_LOCAL) &&
           token_is_among(declaration->next, ", ;") &&
           !declaration_has(declaration, "const uniform in out buffer shared");
}

char *webgl_zero_variables(const struct declarations *declarations)
{
    char *globals = NULL;
    FOR_EACH_DECLARATION (declaration, declarations) {
        if (declaration->as == AS_PARAMETER)
            zero_parameter(declarations, declaration);
        else if (!needs_zero(declaration))
            continue;
        else if (!declaration->dimensions && token_is_numeric_type(declaration->type))
            token_add(&declaration->name->after, "=%s(0)", declaration->type->text);
        else if (declaration->as == AS_GLOBAL)
            add_statements(&globals, declarations, declaration);
        else
            zero_local_aggregate(declarations, declaration);
    }
    return globals;
}

/* The variable before this bracket, as `a.b[0].c`, or NULL if there is something else. All elements
 * are equally long, so the first stands for whichever is chosen. */
static char *indexed_variable(const struct token *open)
{
    const struct token *start = open - 1;
    while (token_is(start, "]") || token_is(start - 1, "."))
        start = token_is(start, "]") ? start->partner - 1 : start - 2;
    bool is_type = token_is_numeric_type(start) || token_is(open->partner + 1, "(") ||
                   token_is_word(open->partner + 1);
    if (!token_is_word(start) || start->is_declared || is_type)
        return NULL;
    char *variable = NULL;
    for (const struct token *at = start; at < open; at = at->partner + 1)
        token_add(&variable, "%s", token_is(at, "[") ? "[0]" : at->text);
    return variable;
}

void webgl_clamp_indices(const struct tokens *tokens)
{
    FOR_EACH_TOKEN (open, tokens) {
        if (!token_is(open, "[") || open->partner < open + 2)
            continue;
        bool is_literal = open->partner == open + 2 && isdigit((unsigned char)*open[1].text);
        char *variable = is_literal ? NULL : indexed_variable(open);
        if (!variable)
            continue;
        token_add(&open->after, "clamp(int((");
        token_add(&open->partner->before, ")),0,%s.length()-1)", variable);
        free(variable);
    }
}
