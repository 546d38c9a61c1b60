#include "passes/shader/dialect.h"

#include <jansson.h>
#include <string.h>

#include "base/memory.h"
#include "passes/shader/webgl.h"

/* Reserved by GLSL 4.50 or by a driver, and free for use in an older GLSL. */
#define RESERVED                                                                                   \
    "active common filter partition resource superp packed row_major input output half fixed "     \
    "long short char byte inline noinline namespace using external interface class template "      \
    "this union enum public static extern cast sizeof unsigned"

/* Qualifiers that an older GLSL lacks. As qualifiers they stand before a word. */
#define NEWER_QUALIFIERS                                                                           \
    "buffer shared sample patch precise subroutine smooth flat noperspective centroid coherent "   \
    "volatile restrict readonly writeonly"

/* Functions that the translation brings in, which no variable may hide. */
#define NEEDED_FUNCTIONS "texture clamp"

static const struct {
    const char *old, *current;
} spellings[] = {
    {"texture2D texture3D textureCube", "texture"},
    {"texture2DLod texture2DLodEXT textureCubeLod textureCubeLodEXT", "textureLod"},
    {"texture2DGradEXT textureCubeGradEXT", "textureGrad"},
    {"texture2DProj", "textureProj"},
    {"isf_FragNormCoord vv_FragNormCoord", "fg_norm_coord"},
    {"vv_vertShaderInit", "isf_vertShaderInit"},
    {"gl_FragCoord", "fg_frag_coord"},
    {"gl_FragColor", "fg_frag_data[0]"},
    {"gl_FragData", "fg_frag_data"},
};

const char *dialect_prefix(const char *name)
{
    return word_is_among(name, RESERVED " " NEWER_QUALIFIERS " " NEEDED_FUNCTIONS) ? USER_NAME : "";
}

const char *dialect_original(const char *name)
{
    bool has_prefix = text_starts_with(name, USER_NAME) || text_starts_with(name, USER_FUNCTION);
    return has_prefix ? name + strlen(USER_NAME) : name;
}

void dialect_restore_names(char *message)
{
    const char *from = message;
    do
        from = dialect_original(from);
    while ((*message++ = *from++));
}

static void free_reserved_names(const struct tokens *tokens, enum glsl_role role)
{
    FOR_EACH_TOKEN (token, tokens) {
        if (token_is(token, "varying"))
            token_replace(token, "%s", role == ROLE_VERTEX ? "out" : "in");
        else if (token_is(token, "attribute"))
            token_replace(token, "in");
        else if (token_is_among(token, RESERVED) ||
                 (token_is_among(token, NEWER_QUALIFIERS) && !token_is_word(token + 1)) ||
                 (token_is_among(token, NEEDED_FUNCTIONS) && !token_is(token + 1, "(")))
            token_replace(token, USER_NAME "%s", token->text);
    }
}

static void respell(const struct tokens *tokens)
{
    FOR_EACH_TOKEN (token, tokens)
        for (int i = 0; i < COUNT_OF(spellings); i++)
            if (token_is_among(token, spellings[i].old))
                token_replace(token, "%s", spellings[i].current);
}

/* Drivers disagree on what it means to define a function named `sign` or `round`, so the user's
 * functions get names of their own. A call goes to one of them if one with as many parameters has
 * been declared, and otherwise to the built-in one. */
static void rename_functions(const struct dialect *dialect)
{
    json_t *declared = json_object();
    char last[1100] = "";
    FOR_EACH_TOKEN (token, &dialect->tokens) {
        if (!token->parent && *last && token_is_among(token, "; }"))
            json_object_set_new_nocheck(declared, last, json_null());
        if (!token_is_word(token) || !token_is(token + 1, "(") || token_is(token - 1, "."))
            continue;
        char key[sizeof last];
        snprintf(key, sizeof key, "%s/%d", token->text, token_count_arguments(token + 1));
        if (token->is_declared)
            memcpy(last, key, sizeof last);
        if (token->is_declared || json_object_get(declared, key))
            token_replace(token, USER_FUNCTION "%s", token->text);
    }
    json_decref(declared);
}

/* A compute shader has no inputs or outputs, so both become plain variables. */
static void make_plain(const struct declarations *declarations, const char *qualifier)
{
    FOR_EACH_DECLARATION (global, declarations)
        if (global->as == AS_GLOBAL && declaration_has(global, qualifier))
            for (struct token *token = global->start; token < global->type; token++)
                token_replace(token, " ");
}

/* With no vertex shader to say otherwise, an input is the position within the picture. */
static void feed_inputs(const struct declarations *declarations)
{
    FOR_EACH_DECLARATION (input, declarations)
        if (input->as == AS_GLOBAL && declaration_has(input, "in"))
            token_add(&input->name->after, "=%s(fg_frag_coord.xy/fg_size%s)", input->type->text,
                      token_is(input->type, "vec4")   ? ",0,1"
                      : token_is(input->type, "vec3") ? ",0"
                                                      : "");
}

static const char *find_output(const struct declarations *declarations)
{
    FOR_EACH_DECLARATION (output, declarations)
        if (output->as == AS_GLOBAL && declaration_has(output, "out"))
            return output->name->text;
    return NULL;
}

/* A discarded pixel runs on, so that its neighbours' derivatives stay right. It skips every loop,
 * because the discard may have been the only way out of one. */
static bool defer_discards(const struct tokens *tokens)
{
    if (!tokens_find(tokens, "discard"))
        return false;
    FOR_EACH_TOKEN (token, tokens) {
        if (token_is(token, "discard"))
            token_replace(token, "fg_is_discarded=true");
        if (!token_is_among(token, "for while") || !token_is(token + 1, "("))
            continue;
        struct token *before = token_is(token, "for") ? token_seek(token + 2, ";") : token + 1;
        struct token *after = token_seek(before + 1, ";");
        token_add(&before->after, "!fg_is_discarded&&(%s", after == before + 1 ? "true" : "");
        token_add(&after->before, ")");
    }
    return true;
}

static bool chooses_levels(const struct tokens *tokens)
{
    FOR_EACH_TOKEN (token, tokens)
        if (token_is_among(token, "textureLod textureLodOffset textureGrad textureGradOffset "
                                  "textureQueryLod textureQueryLevels") ||
            (token_is(token, "texture") && token_count_arguments(token + 1) == 3))
            return true;
    return false;
}

/* See fg_texture() in prologue.glsl. */
static void sample_inputs_exactly(const struct tokens *tokens)
{
    FOR_EACH_TOKEN (token, tokens)
        if (token_is(token, "texture") && token_count_arguments(token + 1) == 2 &&
            token_is_among(token + 2, "inputImage iChannel0 iChannel1 iChannel2 iChannel3"))
            token_replace(token, "fg_texture");
}

/* Code with both calls mainImage() from its own main(). */
static void write_entry(struct dialect *dialect, const char *output, const char *zeroing)
{
    const struct declarations *declarations = &dialect->declarations;
    const struct declaration *plain =
        declarations_lookup(declarations, AS_FUNCTION, USER_FUNCTION "main");
    const struct declaration *toy =
        declarations_lookup(declarations, AS_FUNCTION, USER_FUNCTION "mainImage");
    dialect->entry_line = plain ? plain->name->line : toy ? toy->name->line : 1;
    if (plain)
        token_add(&dialect->entry, "%s%s();", zeroing, plain->name->text);
    else if (toy)
        token_add(&dialect->entry, "%svec2 fg_at=fg_frag_coord.xy;%s(fg_frag_data[0],fg_at);",
                  zeroing, toy->name->text);
    if (plain && output)
        token_add(&dialect->entry, "fg_frag_data[0]=fg_widen(%s);", output);
}

void dialect_translate(struct dialect *dialect, const char *code, enum glsl_role role)
{
    struct tokens *tokens = &dialect->tokens;
    struct declarations *declarations = &dialect->declarations;
    tokens_split(tokens, code);
    free_reserved_names(tokens, role);
    *declarations = declarations_find(tokens);
    rename_functions(dialect);
    respell(tokens);
    dialect->chooses_levels = chooses_levels(tokens);
    sample_inputs_exactly(tokens);
    dialect->discards = role != ROLE_VERTEX && defer_discards(tokens);

    const char *output = role == ROLE_VERTEX ? NULL : find_output(declarations);
    if (output)
        make_plain(declarations, "out");
    char *zeroing = webgl_zero_variables(declarations);
    webgl_clamp_indices(tokens);
    if (role == ROLE_FRAGMENT_ALONE) {
        feed_inputs(declarations);
        make_plain(declarations, "in");
    }
    write_entry(dialect, output, zeroing ? zeroing : "");
    free(zeroing);
}

void dialect_release(struct dialect *dialect)
{
    tokens_release(&dialect->tokens);
    free(dialect->declarations.first);
    free(dialect->entry);
    *dialect = (struct dialect){0};
}
