/* Numbers and colours, as the programs that save meshes write them. */
#pragma once

#include "data/array.h"
#include "sources/scanner.h"

/* Reads one word. Besides what C writes, it takes a decimal comma, and Visual C's "1.#QNAN" and the
 * like, as NaN. An error gives the line, and says that `what` was expected. */
bool mesh_number(struct scanner *scanner, const char *what, double *number, struct error *error);

/* Replaces N x 3 colours with bytes. Files do not say which value is white, and their types
 * mislead, so it is the least of 1, 255 and 65535 that suits the values. `are_integers` rules
 * out 1. */
bool mesh_colours_to_bytes(struct array *colours, bool are_integers, struct error *error);

/* A share of white as a byte. NaN gives a plain grey. */
uint8_t mesh_colour_byte(double share);

/* False where a program has filled the place of normals with zeros. */
bool mesh_has_directions(const struct array *normals);
