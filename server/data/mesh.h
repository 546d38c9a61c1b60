/* Until the catalog calls mesh_open(). */
#pragma once

struct mesh {
    char unused;
};
