// MIN, MAX and roundup, which evaluate their arguments twice, and the length of an array.
#pragma once

#include <sys/param.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// For a function in a header that a GPU's kernels call too.
#ifdef __CUDACC__
#define ON_ANY_DEVICE static inline __host__ __device__
#else
#define ON_ANY_DEVICE static inline
#endif
