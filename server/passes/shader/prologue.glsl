// What stands before a user's shader. compile.c defines one of FG_VERTEX, FG_FRAGMENT and
// FG_COMPUTE, and the options that are tested below.

uniform vec2 fg_size;

// A GPU blends texels with 8-bit weights, so it reads a texel's centre exactly. A software renderer
// blends in floats, and would let a little of the neighbours in.
#ifdef FG_IS_SOFTWARE
vec4 fg_texture(sampler2D image, vec2 at)
{
    vec2 size = vec2(textureSize(image, 0)), place = at * size - 0.5;
    vec2 texel = clamp(round(place), vec2(0), size - 1.0), offset = abs(place - texel);
    bool is_centred = max(offset.x, offset.y) < 1.0 / 512.0 && textureQueryLevels(image) == 1;
    vec4 blended = texture(image, at);
    return is_centred ? texelFetch(image, ivec2(texel), 0) : blended;
}
vec4 fg_texture(sampler3D image, vec3 at) { return texture(image, at); }
vec4 fg_texture(samplerCube image, vec3 at) { return texture(image, at); }
#else
#define fg_texture texture
#endif

vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 at) { return fg_texture(image, at); }
vec4 IMG_PIXEL(sampler2D image, vec2 at) { return fg_texture(image, at / IMG_SIZE(image)); }

#ifdef FG_VERTEX

out vec2 fg_norm_coord;

void isf_vertShaderInit()
{
    fg_norm_coord = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * fg_norm_coord - 1.0, 0, 1);
}

#else

#ifdef FG_COMPUTE
layout(local_size_x = FG_GROUP_WIDTH, local_size_y = FG_GROUP_HEIGHT) in;
#ifdef GL_NV_compute_shader_derivatives
layout(derivative_group_quadsNV) in;
#endif
layout(binding = 0) writeonly uniform image2D fg_target;
vec4 fg_frag_coord = vec4(vec2(gl_GlobalInvocationID.xy) + 0.5, 0.5, 1);
#else
layout(location = 0) out vec4 fg_target;
vec4 fg_frag_coord = gl_FragCoord;
#endif

#ifdef FG_FOLLOWS_VERTEX
in vec2 fg_norm_coord;
#else
vec2 fg_norm_coord = fg_frag_coord.xy / fg_size;
#endif

vec4 fg_frag_data[1] = vec4[1](vec4(0));
bool fg_is_discarded = false;

vec4 IMG_THIS_PIXEL(sampler2D image) { return fg_texture(image, fg_norm_coord); }
vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return fg_texture(image, fg_norm_coord); }

vec4 fg_widen(float value) { return vec4(value, 0, 0, 1); }
vec4 fg_widen(vec2 value) { return vec4(value, 0, 1); }
vec4 fg_widen(vec3 value) { return vec4(value, 1); }
vec4 fg_widen(vec4 value) { return value; }
vec4 fg_widen(vec4 values[1]) { return values[0]; }

#endif
