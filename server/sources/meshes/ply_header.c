#include "sources/meshes/ply_header.h"

#include <strings.h>

#include "base/memory.h"
#include "sources/format.h"

static const struct {
    const char *name, *alias;
    enum element type;
} types[] = {
    {"char", "int8", ELEMENT_I8},      {"uchar", "uint8", ELEMENT_U8},
    {"short", "int16", ELEMENT_I16},   {"ushort", "uint16", ELEMENT_U16},
    {"int", "int32", ELEMENT_I32},     {"uint", "uint32", ELEMENT_U32},
    {"long", "int64", ELEMENT_I64},    {"ulong", "uint64", ELEMENT_U64},
    {"float", "float32", ELEMENT_F32}, {"double", "float64", ELEMENT_F64},
};

static const char *const role_names[PLY_ROLE_COUNT][3] = {
    [PLY_X] = {"x"},
    [PLY_Y] = {"y"},
    [PLY_Z] = {"z"},
    [PLY_NX] = {"nx", "normal_x"},
    [PLY_NY] = {"ny", "normal_y"},
    [PLY_NZ] = {"nz", "normal_z"},
    [PLY_RED] = {"red", "r", "diffuse_red"},
    [PLY_GREEN] = {"green", "g", "diffuse_green"},
    [PLY_BLUE] = {"blue", "b", "diffuse_blue"},
    [PLY_SPLAT_RED] = {"f_dc_0"},
    [PLY_SPLAT_GREEN] = {"f_dc_1"},
    [PLY_SPLAT_BLUE] = {"f_dc_2"},
    [PLY_VALUE] = {"intensity", "scalar_intensity", "value"},
    [PLY_EDGE_START] = {"vertex1"},
    [PLY_EDGE_END] = {"vertex2"},
    [PLY_CORNERS] = {"vertex_indices", "vertex_index"},
};

static bool is(const char *word, const char *name)
{
    return name && strcasecmp(word, name) == 0;
}

static bool refuse(const struct scanner *line, const char *problem, const char *word,
                   struct error *error)
{
    return FAIL(error, ERROR_BAD_FILE, "line %zu: %s \"%s\"", scanner_line_number(line), problem,
                word);
}

static bool read_type(struct scanner *line, enum element *type, struct error *error)
{
    char word[WORD_SIZE];
    scanner_word(line, word);
    for (int i = 0; i < COUNT_OF(types); i++)
        if (is(word, types[i].name) || is(word, types[i].alias)) {
            *type = types[i].type;
            return true;
        }
    return refuse(line, "unknown type", word, error);
}

static enum ply_role role_of(const char *name, bool is_list)
{
    for (int role = 0; role < PLY_ROLE_COUNT; role++)
        for (int i = 0; i < COUNT_OF(role_names[role]); i++)
            if (is(name, role_names[role][i]) && is_list == (role == PLY_CORNERS))
                return role;
    return PLY_OTHER;
}

static bool read_property(struct ply_header *header, struct scanner *line, struct error *error)
{
    if (header->element_count == 0)
        return refuse(line, "no element comes before this", "property", error);
    if (header->property_count == PLY_MOST_PROPERTIES)
        return FAIL(error, ERROR_LIMIT, "more than %d properties", PLY_MOST_PROPERTIES);
    struct ply_property *property = &header->properties[header->property_count++];
    header->elements[header->element_count - 1].property_count++;
    scanner_skip(line);
    property->is_list = scanner_take(line, "list");
    if ((property->is_list && !read_type(line, &property->length_type, error)) ||
        !read_type(line, &property->type, error))
        return false;
    char name[WORD_SIZE];
    scanner_word(line, name);
    text_print(property->name, sizeof property->name, "%s", name);
    property->role = role_of(name, property->is_list);
    return true;
}

static bool read_element(struct ply_header *header, struct scanner *line, struct error *error)
{
    if (header->element_count == PLY_MOST_ELEMENTS)
        return FAIL(error, ERROR_LIMIT, "more than %d kinds of element", PLY_MOST_ELEMENTS);
    struct ply_element *element = &header->elements[header->element_count++];
    element->properties = &header->properties[header->property_count];
    scanner_word(line, element->name);
    return scanner_integer(line, "the element's count", 0, UINT32_MAX, &element->count, error);
}

static bool read_format(struct ply_header *header, struct scanner *line, struct error *error)
{
    char word[WORD_SIZE];
    scanner_word(line, word);
    header->is_text = is(word, "ascii");
    header->is_swapped = is(word, "binary_big_endian");
    return header->is_text || header->is_swapped || is(word, "binary_little_endian") ||
           refuse(line, "unknown format", word, error);
}

static double least_data_bytes(const struct ply_header *header)
{
    double bytes = 0;
    for (int i = 0; i < header->element_count; i++) {
        const struct ply_element *element = &header->elements[i];
        for (int j = 0; j < element->property_count; j++) {
            const struct ply_property *property = &element->properties[j];
            enum element first = property->is_list ? property->length_type : property->type;
            bytes += (double)element->count * (header->is_text ? 1 : element_bytes(first));
        }
    }
    return bytes;
}

bool ply_header_read(struct ply_header *header, struct scanner *scanner, struct error *error)
{
    bool has_format = false;
    while (scanner_left(scanner) > 0) {
        struct scanner line = scanner_line(scanner);
        char word[WORD_SIZE];
        if (!scanner_word(&line, word) || is(word, "comment") || is(word, "obj_info")) {
            header->names_texture |= scanner_word(&line, word) && is(word, "TextureFile");
            continue;
        }
        if (is(word, "end_header"))
            return has_format
                       ? check_claim(least_data_bytes(header), scanner_left(scanner), 1, error)
                       : FAIL(error, ERROR_BAD_FILE, "the header has no format line");
        has_format |= is(word, "format");
        bool ok = is(word, "format")     ? read_format(header, &line, error)
                  : is(word, "element")  ? read_element(header, &line, error)
                  : is(word, "property") ? read_property(header, &line, error)
                                         : refuse(&line, "unknown keyword", word, error);
        if (!ok)
            return false;
    }
    return FAIL(error, ERROR_BAD_FILE, "the file is truncated: it has no end_header");
}

const struct ply_element *ply_find_element(const struct ply_header *header, const char *name)
{
    for (int i = 0; i < header->element_count; i++)
        if (is(header->elements[i].name, name))
            return &header->elements[i];
    return NULL;
}

const struct ply_property *ply_find_role(const struct ply_element *element, enum ply_role role)
{
    for (int i = 0; i < element->property_count; i++)
        if (element->properties[i].role == role)
            return &element->properties[i];
    return NULL;
}
