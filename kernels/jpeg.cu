/* The stages of jpeg/, in order. */
#include "kernels/jpeg/output.cuh"

INLINE void copy_codings(jpeg_coding (&to)[2], const jpeg_tables &tables)
{
    for (int i = threadIdx.x; i < sizeof to / sizeof(uint4); i += THREADS)
        ((uint4 *)to)[i] = __ldg((const uint4 *)tables.codings + i);
}

/* A block's DC is coded as a step from the one before it in its component. A block outside the
 * picture repeats that one, which costs least. */
template <class Layout> INLINE int dc_step(int dc, bool is_inside)
{
    __shared__ int dcs[THREADS];
    unsigned inside_so_far = __ballot_sync(ALL_LANES, is_inside) << (31 - threadIdx.x % 32);
    dc = __shfl_sync(ALL_LANES, dc, threadIdx.x - __clz(inside_so_far));
    dcs[threadIdx.x] = dc;
    __syncthreads();
    return Layout::starts_component(threadIdx.x) ? dc : dc - dcs[threadIdx.x - 1];
}

template <int LUMA> INLINE void encode_segment(const jpeg_args &args)
{
    using Layout = layout<LUMA>;
    __shared__ jpeg_coding codings[2];
    __shared__ unsigned lengths[THREADS], index;

    if (threadIdx.x == THREADS - 1)
        index = segment_claim(args);
    copy_codings(codings, *args.tables);
    __syncthreads();
    segment s = segment_locate<Layout>(args, index);
    if (s.mcu_count == 0) {
        find_place(args, s, 0);
        return;
    }

    const jpeg_coding &coding = codings[Layout::component(threadIdx.x) > 0];
    column own = {(int)threadIdx.x};
    float block[64];
    bool is_inside = load_samples<LUMA>(args.picture, s, block);
    transform(block);
    int dc = quantise_dc(block, coding), end_row = quantise_ac(block, coding, own);
    int step = dc_step<Layout>(dc, is_inside);
    lengths[threadIdx.x] = encode_block(coding, step, own, is_inside ? end_row : 1);
    __syncthreads();
    write_segment(args, s, gather_bytes<Layout>(s, lengths));
}

extern "C" __global__ void __launch_bounds__(THREADS, 3)
    jpeg_420(const __grid_constant__ jpeg_args args)
{
    encode_segment<4>(args);
}

extern "C" __global__ void __launch_bounds__(THREADS, 3)
    jpeg_444(const __grid_constant__ jpeg_args args)
{
    encode_segment<1>(args);
}
