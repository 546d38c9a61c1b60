/* CUDA's maths library and intrinsics, for the host's C++ compiler. It has read C's <math.h> and
 * <string.h>, and no C++ header: NVRTC has none either, and they are slow to compile. */

// clang-format off
extern "C" int printf(const char *format, ...);

/* glibc has vector versions of these, which it declares only under -ffast-math. */
#if defined __x86_64__ && !defined __clang__ && defined __GLIBC__
#define VECTORISED extern "C" __attribute__((simd("notinbranch"), const)) float
VECTORISED sinf(float) noexcept;
VECTORISED cosf(float) noexcept;
VECTORISED expf(float) noexcept;
VECTORISED logf(float) noexcept;
VECTORISED powf(float, float) noexcept;
#if __GLIBC_PREREQ(2, 35)
VECTORISED tanf(float) noexcept;
VECTORISED asinf(float) noexcept;
VECTORISED acosf(float) noexcept;
VECTORISED atanf(float) noexcept;
VECTORISED atan2f(float, float) noexcept;
VECTORISED tanhf(float) noexcept;
VECTORISED exp2f(float) noexcept;
VECTORISED log2f(float) noexcept;
VECTORISED log10f(float) noexcept;
VECTORISED cbrtf(float) noexcept;
VECTORISED hypotf(float, float) noexcept;
VECTORISED erff(float) noexcept;
#endif
#undef VECTORISED
#endif

/* The compiler would leave these as calls, which it cannot vectorise. */
#define REPLACED extern "C" inline __attribute__((gnu_inline, always_inline)) float
REPLACED fminf(float a, float b) noexcept { return (a < b) | (b != b) ? a : b; }
REPLACED fmaxf(float a, float b) noexcept { return (a > b) | (b != b) ? a : b; }
REPLACED roundf(float x) noexcept { return truncf(x + copysignf(0.49999997f, x)); }
#undef REPLACED

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float sinpif(float x) { return sinf((x - 2 * rintf(x / 2)) * (float)M_PI); }
inline float cospif(float x) { return cosf((x - 2 * rintf(x / 2)) * (float)M_PI); }
inline void sincospif(float x, float *s, float *c) { *s = sinpif(x), *c = cospif(x); }
inline float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
inline float norm3df(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline float fdividef(float x, float y) { return x / y; }

/* As in C++'s library: floats stay floats, and anything else becomes double. */
#define UNARY(name) \
    inline float name(float x) { return name##f(x); } \
    template <class T> inline auto name(T x) -> decltype(x * 1.0) { return name((double)x); }
#define BINARY(name) \
    inline float name(float x, float y) { return name##f(x, y); } \
    template <class X, class Y> inline auto name(X x, Y y) -> decltype(x * 1.0 * y) \
    { return name((double)x, (double)y); }
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh)
UNARY(tanh) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(erf) UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc)
UNARY(round) UNARY(rint)
BINARY(pow) BINARY(atan2) BINARY(fmod) BINARY(hypot) BINARY(fmin) BINARY(fmax) BINARY(copysign)
#undef UNARY
#undef BINARY
inline float pow(float x, int y) { return powf(x, y); }
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline float modf(float x, float *whole) { return modff(x, whole); }

inline int abs(int x) { return x < 0 ? -x : x; }
inline long long abs(long long x) { return x < 0 ? -x : x; }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }

#define MIN_MAX(A, B, Result) \
    inline Result min(A a, B b) { return ((Result)a < (Result)b) | (b != b) ? a : b; } \
    inline Result max(A a, B b) { return ((Result)a > (Result)b) | (b != b) ? a : b; }
MIN_MAX(int, int, int) MIN_MAX(unsigned, unsigned, unsigned) MIN_MAX(int, unsigned, unsigned)
MIN_MAX(unsigned, int, unsigned) MIN_MAX(long, long, long) MIN_MAX(long long, long long, long long)
MIN_MAX(size_t, size_t, size_t) MIN_MAX(float, float, float) MIN_MAX(double, double, double)
MIN_MAX(float, double, double) MIN_MAX(double, float, double)
MIN_MAX(unsigned long long, unsigned long long, unsigned long long)
#undef MIN_MAX

/* The fast intrinsics. Macros, since glibc declares some of these names for itself. */
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __fdividef fdividef
#define __fsqrt_rn sqrtf
#define __frsqrt_rn rsqrtf
#define __fmaf_rn fmaf
#define sincosf(x, s, c) farglass_sincosf(x, s, c)
inline void farglass_sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

inline int __float2int_rn(float x) { return rintf(x); }
inline int __float2int_rd(float x) { return floorf(x); }
inline int __float2int_ru(float x) { return ceilf(x); }
inline int __float2int_rz(float x) { return x; }
inline unsigned __float2uint_rn(float x) { return rintf(fmaxf(x, 0)); }
inline unsigned __float2uint_rz(float x) { return fmaxf(x, 0); }
inline float __int2float_rn(int x) { return x; }
inline float __uint2float_rn(unsigned x) { return x; }

#define REINTERPRET(name, From, To) \
    inline To name(From from) { To to; memcpy(&to, &from, sizeof to); return to; }
REINTERPRET(__float_as_int, float, int) REINTERPRET(__float_as_uint, float, unsigned)
REINTERPRET(__int_as_float, int, float) REINTERPRET(__uint_as_float, unsigned, float)
#undef REINTERPRET

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __mul24(int a, int b) { return a * b; }
inline unsigned __umul24(unsigned a, unsigned b) { return a * b; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned __brev(unsigned x)
{
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return __builtin_bswap32((x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu));
}
template <class T> inline T __ldg(const T *address) { return *address; }
// clang-format on
