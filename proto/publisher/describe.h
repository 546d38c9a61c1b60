/* Turns what the caller says about a frame into its description on the wire. All that can be
 * checked without the server is checked here, so that the caller hears of it at once. Each function
 * returns what is wrong, or NULL. */
#pragma once

#include "../publish_wire.h"
#include "farglass.h"

/* NULL and 0 if there is no such type. */
const char *type_name(farglass_type type);
int type_bytes(farglass_type type);

/* Strides are still those of the caller's memory. */
const char *describe_array(const farglass_array *array, struct wire_array *described);

/* For a frame whose samples have been described. */
const char *describe_look(const farglass_look *look, struct wire_frame *frame);

/* Part of that: its `range` and `bits`. */
const char *describe_range(const farglass_look *look, struct wire_frame *frame);

/* Another, in format.c. It needs the layout, and chooses one if there is none. */
const char *describe_format(const char *name, struct wire_frame *frame);
