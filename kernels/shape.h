/* The size and format of a rectangle of samples, wherever they are held. */
#pragma once

enum sample_type { SAMPLE_U8, SAMPLE_U16, SAMPLE_F16, SAMPLE_F32 };

struct shape {
    int width, height;
    int channels; /* 1 to 4, interleaved. Two are a vector: grey with alpha is held as four. */
    enum sample_type type;
};
