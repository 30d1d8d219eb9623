/* The C library's 48-bit generators. STARPU_RAND_SEED overrides every seed. */
#ifndef PLAIT_STARPU_RAND_H
#define PLAIT_STARPU_RAND_H

#include <stdlib.h>

#include <starpu_util.h>

#define starpu_seed(seed) starpu_getenv_number_default("STARPU_RAND_SEED", (int)(seed))

#define starpu_srand48(seed) srand48(starpu_seed(seed))
#define starpu_drand48 drand48
#define starpu_erand48 erand48
#define starpu_lrand48 lrand48

typedef struct drand48_data starpu_drand48_data; /* NOLINT(modernize-use-using) */
#define starpu_srand48_r(seed, state) srand48_r(starpu_seed(seed), state)
#define starpu_drand48_r drand48_r
#define starpu_erand48_r erand48_r
#define starpu_lrand48_r lrand48_r

#endif
