/* Motion vectors, how the decoder predicts them (8.4.1), and what they cost. A vector is in quarter
 * samples, with x in the low half of an int and y in the high half. */
#pragma once

#include "kernels/h264/bits.h"
#include "kernels/h264/frame.h"

enum { VECTOR_REACH = 4 * 500 }; /* the levels allow 512 samples vertically */

INLINE int vector_of(int x, int y)
{
    return (int)((unsigned)y * 0x10000 | (x & 0xffff));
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

/* What put_vector() writes. */
INLINE int vector_bits(int vector, int predicted)
{
    return signed_bits(vector_x(vector) - vector_x(predicted)) +
           signed_bits(vector_y(vector) - vector_y(predicted));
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

#ifdef __CUDACC__
INLINE int median_vector(int a, int b, int c)
{
    return __vmaxs2(__vmins2(a, b), __vmins2(__vmaxs2(a, b), c));
}
#else
INLINE int median_of_3(int a, int b, int c)
{
    return int_max(int_min(a, b), int_min(int_max(a, b), c));
}

INLINE int median_vector(int a, int b, int c)
{
    return vector_of(median_of_3(vector_x(a), vector_x(b), vector_x(c)),
                     median_of_3(vector_y(a), vector_y(b), vector_y(c)));
}
#endif

INLINE int predict_vector(int a, int b, int c)
{
    int missing = (a == NO_VECTOR) + (b == NO_VECTOR) + (c == NO_VECTOR);
    a = vector_or_zero(a), b = vector_or_zero(b), c = vector_or_zero(c);
    return missing == 2 ? a | b | c : median_vector(a, b, c);
}

/* Half a macroblock is predicted from the one neighbour beside it, if that has a vector. */
INLINE int predict_part(int beside, int a, int b, int c)
{
    int median = predict_vector(a, b, c);
    return beside != NO_VECTOR ? beside : median;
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

/* The coarsest partition has a bit for each way in which the vectors differ. */
enum { P_16X16, P_16X8, P_8X16, P_8X8, P_TYPE_COUNT = 5 };

INLINE int partition_of(struct motion motion)
{
    const int *v = motion.vectors;
    return ((v[0] ^ v[2]) | (v[1] ^ v[3]) ? P_16X8 : 0) |
           ((v[0] ^ v[1]) | (v[2] ^ v[3]) ? P_8X16 : 0);
}

/* Whether a part begins at the quadrant. */
INLINE bool has_part_at(int partition, int quadrant)
{
    return (quadrant % 2 == 0 || partition & P_8X16) && (quadrant < 2 || partition & P_16X8);
}

/* The predicted vector of each part, at its first quadrant. Lanes with different partitions all
 * take the same path. */
INLINE struct motion predict_parts(struct motion motion, int partition, const struct neighbours *n)
{
    const int *v = motion.vectors;
    bool has_rows = partition == P_16X8, has_columns = partition == P_8X16;
    int beside_first = has_rows ? n->above[0] : has_columns ? n->left[0] : NO_VECTOR;
    int past_right = n->is_last_column ? n->above[0] : n->corner;
    struct motion predicted = {{
        predict_part(beside_first, n->left[0], n->above[0],
                     partition & P_8X16 ? n->above[1] : n->corner),
        predict_part(has_columns ? past_right : NO_VECTOR, v[0], n->above[1], past_right),
        predict_part(has_rows ? n->left[1] : NO_VECTOR, n->left[1], v[0],
                     has_rows ? n->left[0] : v[1]),
        median_vector(v[2], v[1], v[0]),
    }};
    return predicted;
}

/* An inter macroblock's mb_type and vectors. */
INLINE void put_motion(struct bit_writer *writer, struct motion motion, const struct neighbours *n)
{
    int partition = partition_of(motion);
    struct motion predicted = predict_parts(motion, partition, n);
    put_unsigned(writer, partition);
    if (partition == P_8X8)
        put_bits(writer, 15, 4); /* no quadrant is divided further */
    UNROLLED
    for (int i = 0; i < 4; i++)
        if (has_part_at(partition, i))
            put_vector(writer, motion.vectors[i], predicted.vectors[i]);
}

/* What that writes. */
INLINE int motion_bits(struct motion motion, const struct neighbours *n)
{
    int partition = partition_of(motion);
    struct motion predicted = predict_parts(motion, partition, n);
    int bits = unsigned_bits(partition) + (partition == P_8X8 ? 4 : 0);
    UNROLLED
    for (int i = 0; i < 4; i++)
        bits += has_part_at(partition, i) * vector_bits(motion.vectors[i], predicted.vectors[i]);
    return bits;
}

/* Whether a macroblock with this motion is skipped when it has no residual. */
INLINE bool is_skip_motion(struct motion motion, const struct neighbours *n)
{
    return motion_equals(motion, motion_of(skip_vector(n)));
}
