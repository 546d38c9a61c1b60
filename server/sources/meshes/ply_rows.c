#include "sources/meshes/ply_rows.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "sources/meshes/values.h"

struct reader {
    const struct ply_header *header;
    struct scanner *scanner;
    int64_t vertex_count;
};

static bool read_bits(struct reader *reader, enum element type, unsigned long long *bits,
                      struct error *error)
{
    struct scanner *scanner = reader->scanner;
    if (scanner_left(scanner) < (size_t)element_bytes(type))
        return FAIL(error, ERROR_BAD_FILE, "the file is truncated");
    *bits = element_bits(scanner->at, element_bytes(type), reader->header->is_swapped);
    scanner->at += element_bytes(type);
    return true;
}

static bool read_number(struct reader *reader, enum element type, double *number,
                        struct error *error)
{
    if (reader->header->is_text)
        return element_is_integer(type)
                   ? scanner_number(reader->scanner, "a property", number, error)
                   : mesh_number(reader->scanner, "a property", number, error);
    unsigned long long bits;
    if (!read_bits(reader, type, &bits, error))
        return false;
    *number = element_decode(bits, type);
    return true;
}

/* Reads a number, and keeps it if the column takes those of vertices. */
static bool read_index(struct reader *reader, const struct ply_property *property,
                       const struct ply_column *column, struct error *error)
{
    double index;
    if (!read_number(reader, property->type, &index, error))
        return false;
    if (!column->indices)
        return true;
    if (property->is_list && !column->lengths && (index == -1 || index == PLY_STRIP_END))
        return list_append_index(column->indices, PLY_STRIP_END, error);
    if (!(index >= 0 && index < (double)reader->vertex_count) || index != floor(index))
        return FAIL(error, ERROR_BAD_FILE, "it uses vertex %.15g, and there are 0 to %" PRId64,
                    index, reader->vertex_count - 1);
    return list_append_index(column->indices, (uint32_t)index, error);
}

static bool read_list(struct reader *reader, const struct ply_property *property,
                      const struct ply_column *column, struct error *error)
{
    double length;
    if (!read_number(reader, property->length_type, &length, error))
        return false;
    if (!(length >= 0 && length <= fmin((double)scanner_left(reader->scanner), UINT32_MAX)) ||
        length != floor(length))
        return FAIL(error, ERROR_BAD_FILE, "a list of %g entries: the file is truncated or damaged",
                    length);
    for (uint32_t i = 0; i < (uint32_t)length; i++)
        if (!read_index(reader, property, column, error))
            return false;
    if (column->lengths)
        return list_append_index(column->lengths, (uint32_t)length, error);
    return !column->indices || list_append_index(column->indices, PLY_STRIP_END, error);
}

static bool read_value(struct reader *reader, const struct ply_property *property,
                       enum element element, uint8_t *to, struct error *error)
{
    if (!reader->header->is_text && element == property->type) {
        unsigned long long bits;
        if (!read_bits(reader, element, &bits, error))
            return false;
        memcpy(to, &bits, element_bytes(element));
        return true;
    }
    double number;
    if (!read_number(reader, property->type, &number, error))
        return false;
    if (element == ELEMENT_F32)
        *(float *)to = (float)number;
    else
        *(double *)to = number;
    return true;
}

static bool read_row(struct reader *reader, const struct ply_element *element,
                     const struct ply_column *columns, size_t row, struct error *error)
{
    for (int i = 0; i < element->property_count; i++) {
        const struct ply_property *property = &element->properties[i];
        const struct ply_column *column = &columns[i];
        bool ok = property->is_list ? read_list(reader, property, column, error)
                  : column->first   ? read_value(reader, property, column->element,
                                                 column->first + row * column->stride, error)
                                    : read_index(reader, property, column, error);
        if (!ok)
            return false;
    }
    return true;
}

static bool is_at_line_end(struct scanner scanner)
{
    while (scanner_take(&scanner, " ") || scanner_take(&scanner, "\t")) {
    }
    return scanner_left(&scanner) == 0 || *scanner.at == '\n' || *scanner.at == '\r';
}

/* Rows may share a line, so one that ends in mid-line is blamed only if a later one fails. */
bool ply_read_rows(const struct ply_header *header, const struct ply_element *element,
                   const struct ply_column *columns, struct scanner *scanner, struct error *error)
{
    struct reader reader = {header, scanner, ply_find_element(header, "vertex")->count};
    struct scanner long_line = {0};
    for (int64_t row = 0; row < element->count && element->property_count > 0; row++) {
        if (!read_row(&reader, element, columns, (size_t)row, error)) {
            error_prefix(error, "%s %" PRId64 " of %" PRId64, element->name, row, element->count);
            if (long_line.at)
                error_prefix(error, "line %zu has other numbers than the header describes",
                             scanner_line_number(&long_line));
            return false;
        }
        if (header->is_text && !long_line.at && !is_at_line_end(*scanner))
            long_line = *scanner;
    }
    return true;
}
