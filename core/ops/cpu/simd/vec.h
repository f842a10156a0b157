// Vectors of the width that this translation unit is compiled for, on GCC's vector extensions.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined __AVX512F__
#define LANES 16
#define X86(name) _mm512_##name##_ps
#define ZIP(i) ZIP8(i), ZIP8((i) + 4)
#elif defined __AVX2__
#define LANES 8
#define X86(name) _mm256_##name##_ps
#define ZIP(i) ZIP8(i)
#else
#define LANES 4
#define X86(name) _mm_##name##_ps
#define ZIP(i) ZIP4(i)
#endif

// The indices that interleave two vectors from lane i on.
#define ZIP4(i) (i), (i) + LANES, (i) + 1, (i) + 1 + LANES
#define ZIP8(i) ZIP4(i), ZIP4((i) + 2)

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ivec){__VA_ARGS__})
#endif

#define INLINE static inline __attribute__((always_inline))

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define UNROLLED _Pragma("GCC unroll 16")

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));

#define LOG2_E ((float)M_LOG2E)

INLINE vec vec_load(const float *from) {
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void vec_store(float *to, vec v) {
    memcpy(to, &v, sizeof v);
}

INLINE void vec_add_to(float *to, vec v) {
    vec_store(to, vec_load(to) + v);
}

INLINE float vec_sum(vec v) {
    float sum = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        sum += v[lane];
    return sum;
}

INLINE vec vec_of(float x) {
    return x - (vec){0};
}

// A mask is the result of a comparison.
INLINE vec vec_select(ivec mask, vec yes, vec no) {
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

// A bit for each lane of a mask.
INLINE unsigned vec_bits(ivec mask) {
#if defined __AVX512F__
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined __x86_64__
    return X86(movemask)((vec)mask);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= mask[lane] & 1 << lane;
    return bits;
#endif
}

// b, if either is NaN.
INLINE vec vec_max(vec a, vec b) {
#ifdef __x86_64__
    return X86(max)(a, b);
#else
    return vec_select(a > b, a, b);
#endif
}

INLINE vec vec_sqrt(vec x) {
#ifdef __x86_64__
    return X86(sqrt)(x);
#else
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = sqrtf(x[lane]);
    return x;
#endif
}

// 2^x for x up to 0, within 2e-7. It is exactly 0 from −60 down and for NaN, which masks a score of
// −INFINITY and keeps slow subnormal numbers out of the products that follow.
INLINE vec vec_exp2(vec x) {
    const float rounder = 0x1.8p23F; // adding it leaves the nearest integer in the low bits
    vec rounded = x + rounder;
    vec f = x - (rounded - rounder);
    vec power = f * 0.00132647273F + 0.00967151305F;
    power = power * f + 0.0555073375F;
    power = power * f + 0.240222421F;
    power = power * f + 0.693146978F;
    power = power * f + 1;
    vec scaled = (vec)((uvec)power + ((uvec)rounded << 23));
#ifdef __AVX512F__
    return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(x, vec_of(-60), _CMP_GT_OQ), scaled);
#else
    return (vec)((ivec)scaled & (x > -60));
#endif
}

// ln x for finite x from 1 up, by the series of artanh on a mantissa between √½ and √2.
INLINE vec vec_log(vec x) {
    ivec exponent = ((ivec)x - (ivec)vec_of((float)M_SQRT1_2)) >> 23;
    vec mantissa = (vec)((uvec)x - ((uvec)exponent << 23));
    vec s = (mantissa - 1) / (mantissa + 1), s2 = s * s;
    vec series = ((s2 * (2.0F / 7) + 2.0F / 5) * s2 + 2.0F / 3) * s2 + 2;
    return __builtin_convertvector(exponent, vec) * (float)M_LN2 + s * series;
}

INLINE vec vec_tanh(vec x) {
    uvec sign = (uvec)x & 0x80000000U;
    vec e = vec_exp2((vec)((uvec)x ^ sign) * (-2 * LOG2_E));
    return (vec)((uvec)((1 - e) / (1 + e)) ^ sign);
}

INLINE void vec_transpose(vec rows[LANES]) {
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vec zipped[LANES];
        UNROLLED
        for (int i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = SHUFFLE(rows[i], rows[i + LANES / 2], ZIP(0));
            zipped[2 * i + 1] = SHUFFLE(rows[i], rows[i + LANES / 2], ZIP(LANES / 2));
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            rows[i] = zipped[i];
    }
}

// A name of this level's own.
#define PASTE(name, level) name##_##level
#define AT_LEVEL(name, level) PASTE(name, level)
#define SIMD(name) AT_LEVEL(name, SIMD_LEVEL)
