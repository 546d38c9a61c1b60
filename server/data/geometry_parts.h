/* Geometry as named arrays, for data/item.h, which states the contracts. */
#pragma once

#include "data/geometry.h"
#include "data/item.h"

struct parts geometry_parts(const struct geometry *geometry);
struct geometry *geometry_from_parts(const struct parts *parts, enum item_role role,
                                     struct error *error);
struct geometry *geometry_with_parts(const struct geometry *geometry, const struct parts *parts);
