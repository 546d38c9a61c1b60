/* The header of a NIfTI-1 or NIfTI-2 image in one file, in either byte order. */
#pragma once

#include "sources/input.h"

enum { NIFTI_SPACE = 3 };

/* Where an axis of the file leads in the patient: from left to right, and so on. */
enum nifti_direction { NIFTI_L2R, NIFTI_R2L, NIFTI_P2A, NIFTI_A2P, NIFTI_I2S, NIFTI_S2I };

/* The members have the standard's meanings. */
struct nifti_header {
    bool is_swapped;
    int datatype, intent;
    const char *unit; /* of pixdim[1] to pixdim[3]; it may be empty */
    int64_t dim[8];
    double pixdim[8], data_offset, slope, intercept;
    enum nifti_direction directions[NIFTI_SPACE]; /* the nearest to those of i, j and k */
    /* In the patient's coordinates: one index along i, j and k, and the first voxel. Zeros if the
     * file gives none. */
    double steps[NIFTI_SPACE][3], position[3];
};

bool nifti_read_header(struct input *input, struct nifti_header *header, struct error *error);
