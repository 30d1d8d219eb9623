/* Compiler attributes, checks that end the program, and atomic operations. */
#ifndef PLAIT_STARPU_UTIL_H
#define PLAIT_STARPU_UTIL_H

/* Programs count on getting these with starpu.h. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include <starpu_config.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STARPU_GNUC_PREREQ(major, minor) \
  (__GNUC__ > (major) || (__GNUC__ == (major) && __GNUC_MINOR__ >= (minor)))

#define STARPU_LIKELY(condition) __builtin_expect((condition) ? 1 : 0, 1)
#define STARPU_UNLIKELY(condition) __builtin_expect((condition) ? 1 : 0, 0)

#define STARPU_ATTRIBUTE_ALIGNED(bytes) __attribute__((__aligned__(bytes)))
#define STARPU_ATTRIBUTE_ALLOC_SIZE(size) __attribute__((__alloc_size__(size)))
#define STARPU_ATTRIBUTE_CALLOC_SIZE(count, size) __attribute__((__alloc_size__(count, size)))
#define STARPU_ATTRIBUTE_FORMAT(kind, text, first) __attribute__((__format__(kind, text, first)))
#define STARPU_ATTRIBUTE_MALLOC __attribute__((__malloc__))
#define STARPU_ATTRIBUTE_NORETURN __attribute__((__noreturn__))
#define STARPU_ATTRIBUTE_PURE __attribute__((__pure__))
#define STARPU_ATTRIBUTE_UNUSED __attribute__((__unused__))
#define STARPU_ATTRIBUTE_VISIBILITY_DEFAULT __attribute__((__visibility__("default")))
#define STARPU_ATTRIBUTE_WARN_UNUSED_RESULT __attribute__((__warn_unused_result__))
#define STARPU_WARN_UNUSED_RESULT STARPU_ATTRIBUTE_WARN_UNUSED_RESULT
#define STARPU_INLINE __inline__
#define STARPU_CACHELINE_SIZE 64

/* The old names go on working here, so using one draws no warning. */
#define STARPU_DEPRECATED

/* What the macros below call. Each writes one message to stderr and aborts. */
void plait_starpu_abort(const char* function, const char* file, int line, const char* what,
                        const char* format, ...) STARPU_ATTRIBUTE_NORETURN;
void plait_starpu_wrong_status(const char* function, const char* file, int line, long got,
                               long wanted, const char* format, ...) STARPU_ATTRIBUTE_NORETURN;
#define PLAIT_STARPU_HERE __func__, __FILE__, __LINE__

#define STARPU_ABORT() plait_starpu_abort(PLAIT_STARPU_HERE, "aborted", "")
#define STARPU_ABORT_MSG(...) plait_starpu_abort(PLAIT_STARPU_HERE, "aborted", __VA_ARGS__)

#define STARPU_ASSERT_MSG_ALWAYS(condition, ...)                                           \
  do {                                                                                     \
    if (STARPU_UNLIKELY(!(condition)))                                                     \
      plait_starpu_abort(PLAIT_STARPU_HERE, "assertion failed: " #condition, __VA_ARGS__); \
  } while (0)

#ifdef STARPU_NO_ASSERT
#define STARPU_ASSERT_MSG(condition, ...) STARPU_ASSERT_MSG_ALWAYS(1 || (condition), __VA_ARGS__)
#define STARPU_ASSERT_ACCESSIBLE(pointer) ((void)sizeof(pointer))
#else
#define STARPU_ASSERT_MSG STARPU_ASSERT_MSG_ALWAYS
#define STARPU_ASSERT_ACCESSIBLE(pointer) ((void)(*(const volatile char*)(pointer) + 0))
#endif
#define STARPU_ASSERT(condition) STARPU_ASSERT_MSG(condition, "")

#ifdef __cplusplus
#define STARPU_STATIC_ASSERT(condition) static_assert(condition, #condition)
#else
#define STARPU_STATIC_ASSERT(condition) _Static_assert(condition, #condition)
#endif

/* Blocks rather than do-while, since programs use them with and without a semicolon. */
#define STARPU_CHECK_RETURN_VALUE_IS(status, wanted, ...)                                 \
  {                                                                                       \
    const long plait_got = (long)(status);                                                \
    const long plait_wanted = (long)(wanted);                                             \
    if (STARPU_UNLIKELY(plait_got != plait_wanted))                                       \
      plait_starpu_wrong_status(PLAIT_STARPU_HERE, plait_got, plait_wanted, __VA_ARGS__); \
  }
#define STARPU_CHECK_RETURN_VALUE(status, ...) STARPU_CHECK_RETURN_VALUE_IS(status, 0, __VA_ARGS__)

/* ADD yields the new value. OR, EXCHANGE, TEST_AND_SET and VAL_COMPARE_AND_SWAP yield the old. */
#define STARPU_ATOMIC_ADD(place, value) __atomic_add_fetch(place, value, __ATOMIC_SEQ_CST)
#define STARPU_ATOMIC_ADDL STARPU_ATOMIC_ADD
#define STARPU_ATOMIC_ADD64 STARPU_ATOMIC_ADD
#define STARPU_ATOMIC_OR(place, value) __atomic_fetch_or(place, value, __ATOMIC_SEQ_CST)
#define STARPU_ATOMIC_ORL STARPU_ATOMIC_OR
#define STARPU_ATOMIC_OR64 STARPU_ATOMIC_OR
#define STARPU_VAL_EXCHANGE(place, value) __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST)
#define STARPU_VAL_EXCHANGEL STARPU_VAL_EXCHANGE
#define STARPU_VAL_EXCHANGE32 STARPU_VAL_EXCHANGE
#define STARPU_VAL_EXCHANGE64 STARPU_VAL_EXCHANGE
#define STARPU_BOOL_COMPARE_AND_SWAP __sync_bool_compare_and_swap
#define STARPU_BOOL_COMPARE_AND_SWAP32 __sync_bool_compare_and_swap
#define STARPU_BOOL_COMPARE_AND_SWAP64 __sync_bool_compare_and_swap
#define STARPU_BOOL_COMPARE_AND_SWAP_PTR __sync_bool_compare_and_swap
#define STARPU_VAL_COMPARE_AND_SWAP __sync_val_compare_and_swap
#define STARPU_VAL_COMPARE_AND_SWAP32 __sync_val_compare_and_swap
#define STARPU_VAL_COMPARE_AND_SWAP64 __sync_val_compare_and_swap
#define STARPU_VAL_COMPARE_AND_SWAP_PTR __sync_val_compare_and_swap
#define STARPU_TEST_AND_SET __sync_lock_test_and_set
#define STARPU_RELEASE __sync_lock_release
#define STARPU_SYNCHRONIZE() __sync_synchronize()
#define STARPU_RMB() STARPU_SYNCHRONIZE()
#define STARPU_WMB() STARPU_SYNCHRONIZE()

#define STARPU_MIN(a, b) ((b) < (a) ? (b) : (a))
#define STARPU_MAX(a, b) ((b) > (a) ? (b) : (a))
#define STARPU_POISON_PTR ((void*)0xdeadbeef)

/* The environment. A value that does not parse ends the program with a message. */
char* starpu_getenv(const char* name);
/* A number that is not negative, or -1 if the variable is not set. */
int starpu_get_env_number(const char* name);
int starpu_get_env_number_default(const char* name, int fallback);
float starpu_get_env_float_default(const char* name, float fallback);
/* Bytes. The value counts KiB unless it ends in B, K, M or G. */
int starpu_get_env_size_default(const char* name, int fallback);
/* The index of the value in `choices`, which ends with NULL. Case is ignored. */
int starpu_get_env_string_var_default(const char* name, const char* choices[], int fallback);
#define starpu_getenv_number starpu_get_env_number
#define starpu_getenv_number_default starpu_get_env_number_default
#define starpu_getenv_float_default starpu_get_env_float_default
#define starpu_getenv_size_default starpu_get_env_size_default
#define starpu_getenv_string_var_default starpu_get_env_string_var_default

/* Microseconds since the library was loaded. */
double starpu_timing_now(void);
void starpu_sleep(float seconds);
void starpu_usleep(float microseconds);

#ifdef __cplusplus
}
#endif

#endif
