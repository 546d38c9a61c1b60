/* The part of project_extreme.c that is compiled once for each `Word`. */

#define RUN ((int)(RUN_BYTES / sizeof(Word)))
#define SIGN ((Word)1 << (8 * sizeof(Word) - 1))

/* Gives a float's bits the order of a signed integer's. Doing it again undoes it. */
INLINE Word FOR_WORD(straighten)(Word bits, struct ordering ordering)
{
    return bits & SIGN ? bits ^ (Word)ordering.negative_flip : bits;
}

INLINE Word FOR_WORD(rank)(Word bits, struct ordering ordering)
{
    return FOR_WORD(straighten)(bits, ordering) ^ (Word)ordering.flip;
}

/* What is left out gets the key 0. To make room, ranks below that of no data move up by one.
 * `is_plain` says that the elements are integers, and that all are data. */
INLINE Word FOR_WORD(key)(const struct project_args *args, struct ordering ordering, Word bits,
                          bool is_plain)
{
    if (is_plain)
        return bits ^ (Word)ordering.flip;
    Word rank = FOR_WORD(rank)(bits, ordering);
    Word missing = args->has_missing ? FOR_WORD(rank)((Word)args->missing, ordering) : 0;
    bool is_missing =
        args->has_missing & ((Word)((bits ^ args->missing) & args->missing_mask) == 0);
    bool is_left_out = is_missing | ((Word)(bits & ~SIGN) > (Word)ordering.largest);
    return is_left_out ? 0 : (Word)(rank + (rank < missing));
}

/* Where nothing stands for no data, a float's key 0 gives NaN. */
INLINE Word FOR_WORD(bits)(const struct project_args *args, struct ordering ordering, Word key)
{
    Word missing = args->has_missing ? FOR_WORD(rank)((Word)args->missing, ordering) : 0;
    Word rank = key == 0 ? missing : (Word)(key - (key <= missing));
    return FOR_WORD(straighten)(rank ^ (Word)ordering.flip, ordering);
}

/* A short run is filled up with its last element, which changes no extreme. */
INLINE void FOR_WORD(load_run)(Word run[RUN], const unsigned char *from, int count,
                               long long stride, bool is_whole)
{
    if (is_whole) {
#ifdef __CUDACC__
        uint4 words = __ldcs((const uint4 *)from);
        memcpy(run, &words, RUN_BYTES);
#else
        memcpy(run, from, RUN_BYTES);
#endif
        return;
    }
    for (int i = 0; i < RUN; i++)
        run[i] =
            (Word)element_bits(from + (i < count ? i : count - 1) * stride, sizeof(Word), false);
}

/* Runs that are folded into one. */
struct FOR_WORD(runs) {
    const unsigned char *first;
    int count;
    long long step; /* from one to the next */
    int length;
    long long stride; /* within each */
};

INLINE void FOR_WORD(fold_as)(const struct project_args *args, struct ordering ordering,
                              Word best[RUN], struct FOR_WORD(runs) runs, bool is_whole,
                              bool is_plain)
{
#ifdef __CUDACC__
#pragma unroll 4 /* so that several loads are in flight */
#endif
    for (int number = 0; number < runs.count; number++) {
        Word run[RUN];
        FOR_WORD(load_run)
        (run, runs.first + number * runs.step, runs.length, runs.stride, is_whole);
        for (int i = 0; i < RUN; i++) {
            Word key = FOR_WORD(key)(args, ordering, run[i], is_plain);
            best[i] = key > best[i] ? key : best[i];
        }
    }
}

INLINE void FOR_WORD(fold)(const struct project_args *args, struct ordering ordering,
                           Word best[RUN], struct FOR_WORD(runs) runs)
{
    if (!args->is_aligned || runs.length < RUN)
        FOR_WORD(fold_as)(args, ordering, best, runs, false, false);
    else if (element_is_integer(args->element) && !args->has_missing)
        FOR_WORD(fold_as)(args, ordering, best, runs, true, true);
    else
        FOR_WORD(fold_as)(args, ordering, best, runs, true, false);
}

INLINE void FOR_WORD(store)(const struct project_args *args, struct ordering ordering,
                            unsigned char *to, Word key)
{
    Word earlier = args->continues ? FOR_WORD(key)(args, ordering, *(Word *)to, false) : 0;
    *(Word *)to = FOR_WORD(bits)(args, ordering, key > earlier ? key : earlier);
}

/* The lanes take the whole runs in turn, and the first takes what is left over. */
INLINE Word FOR_WORD(fold_along)(const struct project_args *args, struct ordering ordering,
                                 Word best[RUN], struct project_item item)
{
    long long stride = args->depth_stride, step = RUN * stride;
    int whole = args->depth / RUN, left_over = args->depth % RUN;
    struct FOR_WORD(runs)
        own = {item.from + item.lane * step, (whole - item.lane + LANES - 1) / LANES, LANES * step,
               RUN, stride};
    FOR_WORD(fold)(args, ordering, best, own);
    if (left_over > 0 && item.lane == 0) {
        struct FOR_WORD(runs) last = {item.from + whole * step, 1, 0, left_over, stride};
        FOR_WORD(fold_as)(args, ordering, best, last, false, false);
    }
    Word key = 0;
    for (int i = 0; i < RUN; i++)
        key = best[i] > key ? best[i] : key;
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        Word other = FROM_OTHER_LANE(key, distance);
        key = other > key ? other : key;
    }
    return key;
}

INLINE void FOR_WORD(extreme)(const struct project_args *args, int x, int y)
{
    struct project_item item = project_item(args, x, y);
    if (item.count == 0)
        return;
    struct ordering ordering = ordering_of(args->element, sizeof(Word), args->is_least);
    Word best[RUN] = {0};
    if (args->is_along) {
        Word key = FOR_WORD(fold_along)(args, ordering, best, item);
        if (item.lane == 0)
            FOR_WORD(store)(args, ordering, item.to, key);
        return;
    }
    const struct kept_axis *fastest = &args->axes[0];
    struct FOR_WORD(runs)
        runs = {item.from, args->depth, args->depth_stride, item.count, fastest->from_stride};
    FOR_WORD(fold)(args, ordering, best, runs);
    UNROLLED
    for (int i = 0; i < RUN; i++) {
        if (i == item.count)
            break;
        FOR_WORD(store)(args, ordering, item.to + i * fastest->to_stride, best[i]);
    }
}

#undef RUN
#undef SIGN
#undef Word
#undef FOR_WORD
