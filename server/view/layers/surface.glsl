// The stages of surface.c's two programs. It puts #version before this, and defines which stage
// is wanted and the constants of kernels/cloud.h.

layout(std140, binding = 0) uniform Bounds { vec4 low, high; float radius; };

layout(location = 0) uniform mat3x4 axes;
layout(location = 3) uniform vec4 lens;  // focal length over half the width and height, near, far
layout(location = 4) uniform vec2 pick;  // the component that the palette shows, and its sign
layout(location = 5) uniform int colouring;
layout(location = 6) uniform float shading;
layout(location = 7) uniform bool is_flat;
layout(location = 8) uniform bool has_faces;
layout(binding = 0) uniform sampler1D palette;
layout(binding = 1) uniform usamplerBuffer faces;

// `seen` is right, down and ahead of the camera, in radii. `normal` is in the data's own axes.
#define CORNER Corner { vec3 seen, normal, colour; float share; }

float unit() { return radius > 0 ? radius : 1; }

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in uint fourth;
layout(location = 2) in vec3 normal;
out CORNER corner;

void main()
{
    vec3 seen = vec4((position - (low.xyz * 0.5 + high.xyz * 0.5)) / unit(), 1) * axes;
    float near = lens.z, far = lens.w;
    gl_Position = vec4(seen.xy * lens.xy * vec2(1, -1),
                       (seen.z * (far + near) - 2 * far * near) / (far - near), seen.z);
    // A vertex that is not finite takes its triangles with it.
    bool is_placed = !any(isnan(seen)) && !any(isinf(seen));
    gl_ClipDistance[0] = is_placed ? 0 : -1;
    if (!is_placed)
        gl_Position = vec4(0, 0, 0, 1);

    int axis = int(pick.x);
    float value = axis < 3 ? position[axis] : uintBitsToFloat(fourth);
    float share = high[axis] > low[axis] ? (value - low[axis]) / (high[axis] - low[axis]) : value * 0 + 0.5;
    corner.share = pick.y > 0 ? share : 1 - share;
    corner.colour = unpackUnorm4x8(colouring == COLOUR_PACKED ? fourth : PLAIN_COLOUR).rgb;
    corner.seen = seen;
    corner.normal = normal;
}
#endif

#ifdef PICTURE
in CORNER corner;
out vec4 colour;

vec3 paint()
{
    if (colouring != COLOUR_BY_VALUE && colouring != COLOUR_BY_HEIGHT)
        return corner.colour;
    if (isnan(corner.share) || isinf(corner.share))
        return unpackUnorm4x8(NO_VALUE_COLOUR).rgb;
    return textureLod(palette, (corner.share * (PALETTE_SIZE - 1) + 0.5) / PALETTE_SIZE, 0).rgb;
}

// Both sides are lit alike, by lamps that move with the camera.
void main()
{
    vec3 to_eye = -normalize(corner.seen);
    vec3 facet = normalize(cross(normalize(dFdx(corner.seen)), normalize(dFdy(corner.seen))));
    facet *= dot(facet, to_eye) < 0 ? -1 : 1;
    vec3 normal = vec4(corner.normal, 0) * axes;
    normal = is_flat || !(dot(normal, normal) > 0) ? facet : normalize(normal);
    normal *= dot(normal, facet) < 0 ? -1 : 1;

    const vec3 key = normalize(vec3(-0.5, -0.7, -0.55));
    float light = 0.06 + 0.82 * max(dot(normal, key), 0) + 0.2 * max(dot(normal, to_eye), 0);
    float gloss = 0.2 * pow(max(dot(normal, normalize(key + to_eye)), 1e-3), 60);
    colour = vec4(paint() * mix(1, light, shading) + gloss * shading, 1);
}
#endif

#ifdef TRIANGLE
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in CORNER corners[];
out Sample { vec3 normal, weights; float depth; flat float face; } result;

void main()
{
    // The axes are a rotation, so their transpose takes the facet back to the data's.
    vec3 facet = cross(normalize(corners[1].seen - corners[0].seen),
                       normalize(corners[2].seen - corners[0].seen));
    facet = (axes * facet).xyz;
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[0];
        bool has_normal = !is_flat && dot(corners[i].normal, corners[i].normal) > 0;
        result.normal = has_normal ? corners[i].normal : normalize(facet);
        result.weights = vec3(i == 0, i == 1, i == 2);
        result.depth = corners[i].seen.z * unit();
        result.face = has_faces ? texelFetch(faces, gl_PrimitiveIDIn).r : gl_PrimitiveIDIn;
        EmitVertex();
    }
}
#endif

#ifdef DATA
in Sample { vec3 normal, weights; float depth; flat float face; } result;

// In the order of `enum output`, after the colour.
layout(location = 0) out float depth;
layout(location = 1) out float mask;
layout(location = 2) out float face;
layout(location = 3) out vec4 normal;
layout(location = 4) out vec4 barycentric;

void main()
{
    depth = result.depth;
    mask = 1;
    face = result.face;
    normal = vec4(normalize(result.normal), 1);
    barycentric = vec4(result.weights, 1);
}
#endif
