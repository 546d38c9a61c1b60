/* Motion vectors, how the decoder predicts them (8.4.1), and what they cost. A vector is in quarter
 * samples, with x in the low half of an int and y in the high half. */
#pragma once

#include "kernels/h264/bits.h"
#include "kernels/h264/frame.h"

enum { VECTOR_REACH = 4 * 500 }; /* the levels allow 512 samples vertically */

INLINE int vector_of(int x, int y)
{
    return (int)((unsigned)y << 16 | (x & 0xffff));
}

INLINE int vector_x(int vector)
{
    return (short)vector;
}

INLINE int vector_y(int vector)
{
    return vector >> 16;
}

INLINE int vector_moved(int vector, int x, int y)
{
    return vector_of(int_min(int_max(vector_x(vector) + x, -VECTOR_REACH), VECTOR_REACH),
                     int_min(int_max(vector_y(vector) + y, -VECTOR_REACH), VECTOR_REACH));
}

INLINE int vector_or_zero(int vector)
{
    return vector == NO_VECTOR ? 0 : vector;
}

INLINE void put_vector(struct bit_writer *writer, int vector, int predicted)
{
    put_signed(writer, vector_x(vector) - vector_x(predicted));
    put_signed(writer, vector_y(vector) - vector_y(predicted));
}

INLINE int vector_bits(int vector, int predicted)
{
    struct bit_writer counter = {0};
    put_vector(&counter, vector, predicted);
    return counter.position;
}

INLINE struct motion motion_of(int vector)
{
    struct motion motion = {{vector, vector, vector, vector}};
    return motion;
}

INLINE bool motion_equals(struct motion a, struct motion b)
{
    return ((a.vectors[0] ^ b.vectors[0]) | (a.vectors[1] ^ b.vectors[1]) |
            (a.vectors[2] ^ b.vectors[2]) | (a.vectors[3] ^ b.vectors[3])) == 0;
}

/* The vectors that border on a macroblock, and come before it. */
struct neighbours {
    int left[2], above[2];
    int corner; /* above and to the right; in the last column, above and to the left */
    bool is_last_column, is_on_edge;
};

INLINE int vector_at(const struct h264_frame *frame, int x, int y, int quadrant)
{
    return frame_has(frame, x, y)
               ? frame->macroblocks[y * frame->columns + x].motion.vectors[quadrant]
               : NO_VECTOR;
}

INLINE struct neighbours neighbours_of(const struct h264_frame *frame, int x, int y)
{
    bool is_last = x == frame->columns - 1;
    struct neighbours neighbours = {
        {vector_at(frame, x - 1, y, 1), vector_at(frame, x - 1, y, 3)},
        {vector_at(frame, x, y - 1, 2), vector_at(frame, x, y - 1, 3)},
        vector_at(frame, is_last ? x - 1 : x + 1, y - 1, is_last ? 3 : 2),
        is_last,
        x == 0 || y == 0,
    };
    return neighbours;
}

INLINE int median_of_3(int a, int b, int c)
{
    return int_max(int_min(a, b), int_min(int_max(a, b), c));
}

INLINE int predict_vector(int a, int b, int c)
{
    int missing = (a == NO_VECTOR) + (b == NO_VECTOR) + (c == NO_VECTOR);
    a = vector_or_zero(a), b = vector_or_zero(b), c = vector_or_zero(c);
    if (missing == 2)
        return a | b | c;
    return vector_of(median_of_3(vector_x(a), vector_x(b), vector_x(c)),
                     median_of_3(vector_y(a), vector_y(b), vector_y(c)));
}

/* Half a macroblock is predicted from the one neighbour beside it, if that has a vector. */
INLINE int predict_half(int beside, int a, int b, int c)
{
    return beside != NO_VECTOR ? beside : predict_vector(a, b, c);
}

INLINE int predict_whole(const struct neighbours *n)
{
    return predict_vector(n->left[0], n->above[0], n->corner);
}

/* The vector of a skipped macroblock. */
INLINE int skip_vector(const struct neighbours *n)
{
    return n->is_on_edge || n->left[0] == 0 || n->above[0] == 0 ? 0 : predict_whole(n);
}

enum { P_16X16, P_16X8, P_8X16, P_8X8, P_TYPE_COUNT = 5 };

/* An inter macroblock's mb_type and vectors. */
INLINE void put_motion(struct bit_writer *writer, struct motion motion, const struct neighbours *n)
{
    const int *v = motion.vectors;
    bool has_rows = v[0] == v[1] && v[2] == v[3], has_columns = v[0] == v[2] && v[1] == v[3];
    int past_right = n->is_last_column ? n->above[0] : n->corner;
    if (has_rows && has_columns) {
        put_unsigned(writer, P_16X16);
        put_vector(writer, v[0], predict_whole(n));
    } else if (has_rows) {
        put_unsigned(writer, P_16X8);
        put_vector(writer, v[0], predict_half(n->above[0], n->left[0], n->above[0], n->corner));
        put_vector(writer, v[2], predict_half(n->left[1], n->left[1], v[0], n->left[0]));
    } else if (has_columns) {
        put_unsigned(writer, P_8X16);
        put_vector(writer, v[0], predict_half(n->left[0], n->left[0], n->above[0], n->above[1]));
        put_vector(writer, v[1], predict_half(past_right, v[0], n->above[1], past_right));
    } else {
        put_unsigned(writer, P_8X8);
        put_bits(writer, 15, 4); /* no quadrant is divided further */
        put_vector(writer, v[0], predict_vector(n->left[0], n->above[0], n->above[1]));
        put_vector(writer, v[1], predict_vector(v[0], n->above[1], past_right));
        put_vector(writer, v[2], predict_vector(n->left[1], v[0], v[1]));
        put_vector(writer, v[3], predict_vector(v[2], v[1], v[0]));
    }
}

/* Whether a macroblock with this motion is skipped when it has no residual. */
INLINE bool is_skip_motion(struct motion motion, const struct neighbours *n)
{
    return motion_equals(motion, motion_of(skip_vector(n)));
}
