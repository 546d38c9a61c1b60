/* What `#include <helper_math.h>` gives a user's kernel: arithmetic on float2, float3 and float4,
 * under the names that NVIDIA's samples have made usual. It is not there by default, since many
 * kernels bring their own. */

// clang-format off
inline float clamp(float x, float low, float high) { return fminf(fmaxf(x, low), high); }
inline int clamp(int x, int low, int high) { return min(max(x, low), high); }
inline float lerp(float a, float b, float t) { return a + t * (b - a); }
inline float fracf(float x) { return x - floorf(x); }
inline float smoothstep(float from, float to, float x)
{
    float t = __saturatef((x - from) / (to - from));
    return t * t * (3 - 2 * t);
}

/* EACH_N(F, f) lists F(f, x), F(f, y), ... */
#define EACH_2(F, f) F(f, x), F(f, y)
#define EACH_3(F, f) EACH_2(F, f), F(f, z)
#define EACH_4(F, f) EACH_3(F, f), F(f, w)
#define REPEAT(value, c) value
#define INFIX(op, c) a.c op b.c
#define CALL_1(f, c) f(a.c)
#define CALL_2(f, c) f(a.c, b.c)

#define OPERATOR(V, EACH, op) \
    inline V operator op(V a, V b) { return {EACH(INFIX, op)}; } \
    inline V operator op(V a, float b) { return a op make_##V(b); } \
    inline V operator op(float a, V b) { return make_##V(a) op b; } \
    inline V &operator op##=(V &a, V b) { return a = a op b; } \
    inline V &operator op##=(V &a, float b) { return a = a op b; }

#define VECTOR(V, EACH, sum_of_a) \
    inline V make_##V(float value) { return {EACH(REPEAT, value)}; } \
    OPERATOR(V, EACH, +) OPERATOR(V, EACH, -) OPERATOR(V, EACH, *) OPERATOR(V, EACH, /) \
    inline V operator-(V a) { return {EACH(CALL_1, -)}; } \
    inline V fabs(V a) { return {EACH(CALL_1, fabsf)}; } \
    inline V floorf(V a) { return {EACH(CALL_1, floorf)}; } \
    inline V fracf(V a) { return {EACH(CALL_1, fracf)}; } \
    inline V fminf(V a, V b) { return {EACH(CALL_2, fminf)}; } \
    inline V fmaxf(V a, V b) { return {EACH(CALL_2, fmaxf)}; } \
    inline V fmodf(V a, V b) { return {EACH(CALL_2, fmodf)}; } \
    inline V clamp(V a, V low, V high) { return fminf(fmaxf(a, low), high); } \
    inline V clamp(V a, float low, float high) { return clamp(a, make_##V(low), make_##V(high)); } \
    inline V lerp(V a, V b, float t) { return a + t * (b - a); } \
    inline V smoothstep(V from, V to, V x) \
    { V t = clamp((x - from) / (to - from), 0, 1); return t * t * (3 - 2 * t); } \
    inline float dot(V a, V b) { a *= b; return sum_of_a; } \
    inline float length(V a) { return sqrtf(dot(a, a)); } \
    inline V normalize(V a) { return a * rsqrtf(dot(a, a)); } \
    inline V reflect(V ray, V normal) { return ray - 2 * dot(normal, ray) * normal; }

VECTOR(float2, EACH_2, a.x + a.y)
VECTOR(float3, EACH_3, a.x + a.y + a.z)
VECTOR(float4, EACH_4, a.x + a.y + a.z + a.w)

inline float2 make_float2(int2 a) { return make_float2(a.x, a.y); }
inline float2 make_float2(float3 a) { return {a.x, a.y}; }
inline float3 make_float3(float2 a, float z = 0) { return {a.x, a.y, z}; }
inline float3 make_float3(float4 a) { return {a.x, a.y, a.z}; }
inline float4 make_float4(float3 a, float w = 0) { return {a.x, a.y, a.z, w}; }
inline int2 make_int2(float2 a) { return make_int2(a.x, a.y); }
inline float3 cross(float3 a, float3 b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
// clang-format on

#undef EACH_2
#undef EACH_3
#undef EACH_4
#undef REPEAT
#undef INFIX
#undef CALL_1
#undef CALL_2
#undef OPERATOR
#undef VECTOR
