/* The table of formats. A line gives NAME, for a decode_NAME() as decoder.h describes it; the
 * extensions, the usual one first; and the signatures. */
#pragma once

// clang-format off
#define FORMATS(FORMAT, S)                                                                         \
    FORMAT(png, {".png"}, {S("\x89PNG")})                                                          \
    FORMAT(jpeg, {".jpg", ".jpeg", ".jpe", ".jfif"}, {S("\xff\xd8\xff")})                          \
    FORMAT(tiff, {".tif", ".tiff", ".btf", ".tf8"}, {S("II*"), S("II+"), S("MM\0*"), S("MM\0+")})  \
    FORMAT(pnm, {".pnm", ".pbm", ".pgm", ".ppm"},                                                  \
                {S("P1"), S("P2"), S("P3"), S("P4"), S("P5"), S("P6")})                            \
    FORMAT(pfm, {".pfm"}, {S("PF"), S("Pf")})                                                      \
    FORMAT(npy, {".npy"}, {S("\x93NUMPY")})                                                        \
    FORMAT(npz, {".npz"}, {S("PK\3\4"), S("PK\5\6")})                                              \
    FORMAT(exr, {".exr"}, {S("v/1\1")})                                                            \
    FORMAT(nifti, {".nii", ".nii.gz"},                                                             \
                  {S("\x5c\1\0\0"), S("\0\0\1\x5c"), S("\x1c\2\0\0"), S("\0\0\2\x1c"), S("\x1f\x8b")})
// clang-format on
