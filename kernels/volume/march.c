/* Isosurfaces come first, since they end the ray. Light that is emitted in front of them follows,
 * and maximum projections lie over that. */
#include "kernels/volume/ray.h"

/* Less light than this changes no pixel. */
#define LEAST_TRANSMITTANCE (1.0f / 512)

/* The strongest contribution that a ray has met so far. Only a probe asks for it: where the pointer
 * is NULL, the search is compiled out. */
struct peak {
    int volume;
    float depth, weight;
};

INLINE void peak_offer(struct peak *peak, int volume, float depth, float weight)
{
    if (peak && weight > peak->weight)
        peak->volume = volume, peak->depth = depth, peak->weight = weight;
}

/* Colours are premultiplied. */
INLINE vec4 over(vec4 front, vec4 back)
{
    return front + back * (1 - front[3]);
}

/* The light of a slab, given its optical depth and the colour times that. */
INLINE vec4 slab_light(vec4 amount)
{
    float opacity = 1 - quick_exp(-amount[3]);
    /* The quotient tends to 1 - depth / 2, and is ill-conditioned near zero. */
    return amount * (amount[3] > 0.01f ? quick_quotient(opacity, amount[3]) : 1 - amount[3] / 2);
}

/* Isosurfaces */

/* Between two depths whose samples, less the level, are `before` and `after`. */
INLINE float find_crossing(const struct marched_volume *volume, const struct voxel_ray *path,
                           float near, float far, float before, float after)
{
    for (int i = 0; i < 3; i++) {
        float middle = (near + far) / 2;
        float there = voxels_sample(&volume->voxels, voxel_ray_point(path, middle)) -
                      volume->levels->isovalue;
        if ((there < 0) == (before < 0))
            near = middle, before = there;
        else
            far = middle, after = there;
    }
    return near + (far - near) * clamp_float(before / (before - after), 0, 1);
}

/* The depth at which the ray first crosses the level, or infinity. */
INLINE float surface_depth(const struct marched_volume *volume, const struct voxel_ray *path)
{
    float level = volume->levels->isovalue, depth = path->enter;
    for (int n = 0; n < MOST_SEGMENTS && depth < path->exit; n++) {
        struct segment segment = segment_from(path, depth);
        struct interval extremes = segment_extremes(volume, path, &segment);
        depth = segment.to;
        if (!(extremes.low < level && extremes.high >= level))
            continue;
        float samples[SEGMENT_SAMPLES], before = 0, after = 0;
        segment_sample(volume, path, &segment, samples);
        int crossing = 0;
        UNROLLED
        for (int i = SEGMENT_SAMPLES - 1; i > 0; i--) {
            float a = samples[i - 1] - level, b = samples[i] - level;
            if ((a < 0 && b >= 0) || (a >= 0 && b < 0))
                crossing = i, before = a, after = b;
        }
        if (crossing)
            return find_crossing(volume, path, segment_depth(&segment, crossing - 1),
                                 segment_depth(&segment, crossing), before, after);
    }
    return FLOAT_INFINITY;
}

/* Lit from the camera, on both sides. */
INLINE vec4 surface_light(const struct marched_volume *volume, const struct ray *ray, vec4 point)
{
    vec4 normal = vec4_of(0, 0, 0, 0);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        vec4 step = vec4_of(axis == 0, axis == 1, axis == 2, 0);
        normal[axis] = voxels_sample(&volume->voxels, point + step) / 2 -
                       voxels_sample(&volume->voxels, point - step) / 2;
    }
    normal = normal / vector_length(normal[0], normal[1], normal[2]);
    normal =
        volume->rows[0] * normal[0] + volume->rows[1] * normal[1] + volume->rows[2] * normal[2];
    float cosine =
        fabsf(dot3(normal, ray->direction)) / (vector_length(normal[0], normal[1], normal[2]) *
                                               sqrtf(dot3(ray->direction, ray->direction)));
    vec4 light = volume->surface_colour * (0.2f + 0.8f * lesser(cosine, 1)); /* a NaN gives 1 */
    light[3] = 1;
    return light;
}

/* Shortens the ray to the surface that it meets. */
INLINE vec4 trace_surfaces(const struct march_args *args, int count, struct ray *ray,
                           struct peak *peak)
{
    vec4 light = vec4_of(0, 0, 0, 0);
    for (int v = 0; v < count; v++) {
        const struct marched_volume *volume = &args->volumes[v];
        if (volume->mode != VOLUME_ISOSURFACE)
            continue;
        struct voxel_ray path = voxel_ray_through(volume, ray);
        float depth = surface_depth(volume, &path);
        if (depth < ray->far) {
            ray->far = depth;
            light = surface_light(volume, ray, voxel_ray_point(&path, depth));
            if (peak)
                peak->volume = v, peak->depth = depth;
        }
    }
    return light;
}

/* Emission and absorption */

/* The segment that starts at `depth` or next after it, in the steps of the finest volume there. It
 * ends where another volume begins, and is empty if there is no more. */
INLINE struct segment next_segment(const struct march_args *args, int count, const struct ray *ray,
                                   float depth)
{
    struct segment best = {FLOAT_INFINITY, FLOAT_INFINITY, 0, FLOAT_INFINITY};
    float next_start = FLOAT_INFINITY;
    for (int v = 0; v < count; v++) {
        struct voxel_ray path = voxel_ray_through(&args->volumes[v], ray);
        float start = greater(path.enter, depth);
        if (args->volumes[v].mode != VOLUME_EMISSION || !(start < path.exit))
            continue;
        if (start != best.from)
            next_start = lesser(next_start, greater(start, best.from));
        if (start < best.from || (start == best.from && path.step < best.step))
            best = segment_from(&path, start);
    }
    best.to = lesser(best.to, next_start);
    return best;
}

/* The light of one volume's part of a segment. */
INLINE vec4 segment_light(const struct marched_volume *volume, const struct ray *ray,
                          struct segment segment, struct peak *peak)
{
    vec4 light = vec4_of(0, 0, 0, 0);
    struct voxel_ray path = voxel_ray_through(volume, ray);
    segment.to = lesser(segment.to, path.exit);
    if (volume->mode != VOLUME_EMISSION || !(path.enter <= segment.from) ||
        !(segment.from < segment.to))
        return light;
    struct ramp ramp = volume->levels->ramp;
    struct interval extremes = segment_extremes(volume, &path, &segment);
    if (extremes.low > extremes.high || transfer_mean(volume, transfer_index(ramp, extremes.low),
                                                      transfer_index(ramp, extremes.high))[3] == 0)
        return light;

    float samples[SEGMENT_SAMPLES];
    segment_sample(volume, &path, &segment, samples);
    float sides_per_depth = sqrtf(dot3(ray->direction, ray->direction)) / volume->side;
    UNROLLED
    for (int i = 1; i < SEGMENT_SAMPLES; i++) {
        float near = segment_depth(&segment, i - 1), far = segment_depth(&segment, i);
        float length = is_finite(samples[i - 1] - samples[i]) ? (far - near) * sides_per_depth : 0;
        vec4 slab = slab_light(transfer_mean(volume, transfer_index(ramp, samples[i - 1]),
                                             transfer_index(ramp, samples[i])) *
                               length);
        peak_offer(peak, 0, samples[i] > samples[i - 1] ? far : near, slab[3] * (1 - light[3]));
        light = over(light, slab);
    }
    return light;
}

/* Where volumes overlap, none is in front: each colours the mixture as much as it absorbs. */
INLINE vec4 mixed_light(const struct march_args *args, int count, const struct ray *ray,
                        struct segment segment, float transmittance, struct peak *peak)
{
    vec4 sum = vec4_of(0, 0, 0, 0);
    float clear = 1;
    for (int v = 0; v < count; v++) {
        struct peak own = {0, 0, 0};
        vec4 light = segment_light(&args->volumes[v], ray, segment, peak ? &own : 0);
        peak_offer(peak, v, own.depth, own.weight * transmittance);
        sum = sum + light;
        clear *= 1 - light[3];
    }
    return count > 1 && sum[3] > 1e-3f ? sum * ((1 - clear) / sum[3]) : sum;
}

INLINE vec4 trace_emission(const struct march_args *args, int count, const struct ray *ray,
                           struct peak *peak)
{
    vec4 light = vec4_of(0, 0, 0, 0);
    float depth = ray->near;
    for (int n = 0; n < count * MOST_SEGMENTS && 1 - light[3] > LEAST_TRANSMITTANCE; n++) {
        struct segment segment = next_segment(args, count, ray, depth);
        if (!(segment.from < segment.to))
            break;
        light = over(light, mixed_light(args, count, ray, segment, 1 - light[3], peak));
        depth = segment.to;
    }
    return light;
}

/* Maximum projections */

/* Gives the maximum as a share of the range, or minus infinity if the ray meets no data. */
INLINE float greatest_share(const struct marched_volume *volume, const struct voxel_ray *path,
                            float *found_depth)
{
    struct ramp ramp = volume->levels->ramp;
    float best = -FLOAT_INFINITY, depth = path->enter;
    for (int n = 0; n < MOST_SEGMENTS && depth < path->exit; n++) {
        struct segment segment = segment_from(path, depth);
        struct interval extremes = segment_extremes(volume, path, &segment);
        depth = segment.to;
        if (!(ramp_at(ramp, ramp.slope > 0 ? extremes.high : extremes.low) > best))
            continue;
        float samples[SEGMENT_SAMPLES];
        segment_sample(volume, path, &segment, samples);
        UNROLLED
        for (int i = 0; i < SEGMENT_SAMPLES; i++) {
            float share = ramp_at(ramp, samples[i]);
            if (share > best)
                best = share, *found_depth = segment_depth(&segment, i);
        }
    }
    return best;
}

/* A maximum has no thickness, so it gets the opacity of a slab of that value which is as thick as
 * the volume's longest side. Several are added, like the channels of a composite. */
INLINE vec4 trace_maxima(const struct march_args *args, int count, const struct ray *ray,
                         struct peak *peak)
{
    vec4 sum = vec4_of(0, 0, 0, 0);
    for (int v = 0; v < count; v++) {
        const struct marched_volume *volume = &args->volumes[v];
        if (volume->mode != VOLUME_MAXIMUM)
            continue;
        struct voxel_ray path = voxel_ray_through(volume, ray);
        float depth = 0, share = greatest_share(volume, &path, &depth);
        if (share == -FLOAT_INFINITY)
            continue;
        int index = (int)(clamp_float(share, 0, 1) * (TRANSFER_SIZE - 1) + 0.5f);
        vec4 light = slab_light(transfer_mean(volume, index, index));
        peak_offer(peak, v, depth, light[3] * (1 + (float)index));
        sum = vec4_of(sum[0] + light[0], sum[1] + light[1], sum[2] + light[2],
                      greater(sum[3], light[3]));
    }
    return sum;
}

/* The pixels */

INLINE vec4 field_at(const struct linear_field *field, float x, float y)
{
    return field->corner + field->per_x * x + field->per_y * y;
}

INLINE struct ray ray_at(const struct march_args *args, float x, float y, float far)
{
    struct ray ray = {field_at(&args->origin, x, y), field_at(&args->direction, x, y), args->near,
                      far};
    return ray;
}

INLINE struct ray_result trace(const struct march_args *args, int count, struct ray ray)
{
    vec4 light = trace_surfaces(args, count, &ray, 0);
    struct ray_result result = {0, light[3] > 0 ? ray.far : FLOAT_INFINITY};
    light = over(trace_emission(args, count, &ray, 0), light);
    light = over(trace_maxima(args, count, &ray, 0), light);
    UNROLLED
    for (int c = 0; c < 4; c++)
        result.colour |= sample_quantize(light[c], 255) << 8 * c;
    return result;
}

INLINE void volume_march(const struct volume_march_args *args, int column, int row)
{
    /* Rays that run together share more voxels as a patch of 8x4 than as a row of 32. */
    int x = (column & ~31) + row % 4 * 8 + column % 8, y = (row & ~3) + column % 32 / 8;
    y += args->first_row;
    const struct ray_grid *grid = &args->grid;
    if (x >= grid->width || y >= grid->height)
        return;
    float across = ((float)x + 0.5f) * (float)grid->coarseness;
    float down = ((float)y + 0.5f) * (float)grid->coarseness;
    int pixel = clamp_int((int)down, 0, args->picture_height - 1) * args->picture_width +
                clamp_int((int)across, 0, args->picture_width - 1);
    const struct march_args *march = &args->march;
    struct ray ray = ray_at(march, across, down, args->depths[pixel] / args->depth_unit);
    /* With a constant count, the ray in voxels is worked out once and not for each segment. */
    grid->results[y * grid->width + x] =
        march->count == 1 ? trace(march, 1, ray) : trace(march, march->count, ray);
}

INLINE void volume_pick(const struct volume_pick_args *args, int x, int y)
{
    const struct march_args *march = &args->march;
    struct ray ray =
        ray_at(march, (float)(args->x + x) + 0.5f, (float)(args->y + y) + 0.5f, args->far);
    struct peak surface = {-1, 0, 0}, glow = surface, projection = surface;
    trace_surfaces(march, march->count, &ray, &surface);
    float glow_opacity = trace_emission(march, march->count, &ray, &glow)[3];
    float projection_opacity = trace_maxima(march, march->count, &ray, &projection)[3];
    /* A faint haze does not keep the cursor from the surface behind it. */
    float least = is_finite(ray.far) ? 0.5f : 0.01f;
    struct peak peak = projection_opacity > least ? projection
                       : glow_opacity > least     ? glow
                                                  : surface;
    args->peak->volume = peak.volume;
    args->peak->depth = peak.depth;
    if (peak.volume < 0)
        return;
    const struct marched_volume *volume = &march->volumes[peak.volume];
    struct voxel_ray path = voxel_ray_through(volume, &ray);
    vec4 point = voxel_ray_point(&path, peak.depth);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        args->peak->voxel[axis] =
            (int)clamp_float(point[axis], 0, (float)(volume->voxels.size[axis] - 1));
}

PIXEL_KERNEL(volume_march, struct volume_march_args)
PIXEL_KERNEL(volume_pick, struct volume_pick_args)
