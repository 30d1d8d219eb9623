/* The calls of starpu_thread.h, ending the program with a message if they fail. */
#ifndef PLAIT_STARPU_THREAD_UTIL_H
#define PLAIT_STARPU_THREAD_UTIL_H

#include <errno.h>

#include <starpu_thread.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns `status` if it is 0 or `allowed`. */
int plait_starpu_check_thread_call(const char* function, const char* file, int line,
                                   const char* call, int status, int allowed);
#define PLAIT_STARPU_CHECKED(call, allowed, ...) \
  plait_starpu_check_thread_call(PLAIT_STARPU_HERE, #call, call(__VA_ARGS__), allowed)

#define STARPU_PTHREAD_CREATE(...) PLAIT_STARPU_CHECKED(pthread_create, 0, __VA_ARGS__)
#define STARPU_PTHREAD_CREATE_ON(name, thread, attributes, function, argument, host) \
  STARPU_PTHREAD_CREATE(thread, attributes, function, argument)
#define STARPU_PTHREAD_JOIN(...) PLAIT_STARPU_CHECKED(pthread_join, 0, __VA_ARGS__)

#define STARPU_PTHREAD_MUTEX_INIT(...) PLAIT_STARPU_CHECKED(pthread_mutex_init, 0, __VA_ARGS__)
#define STARPU_PTHREAD_MUTEX_INIT0 STARPU_PTHREAD_MUTEX_INIT
#define STARPU_PTHREAD_MUTEX_DESTROY(...) \
  PLAIT_STARPU_CHECKED(pthread_mutex_destroy, 0, __VA_ARGS__)
#define STARPU_PTHREAD_MUTEX_LOCK(...) PLAIT_STARPU_CHECKED(pthread_mutex_lock, 0, __VA_ARGS__)
#define STARPU_PTHREAD_MUTEX_TRYLOCK(...) \
  PLAIT_STARPU_CHECKED(pthread_mutex_trylock, EBUSY, __VA_ARGS__)
#define STARPU_PTHREAD_MUTEX_UNLOCK(...) PLAIT_STARPU_CHECKED(pthread_mutex_unlock, 0, __VA_ARGS__)

#define STARPU_PTHREAD_COND_INIT(...) PLAIT_STARPU_CHECKED(pthread_cond_init, 0, __VA_ARGS__)
#define STARPU_PTHREAD_COND_INIT0 STARPU_PTHREAD_COND_INIT
#define STARPU_PTHREAD_COND_DESTROY(...) PLAIT_STARPU_CHECKED(pthread_cond_destroy, 0, __VA_ARGS__)
#define STARPU_PTHREAD_COND_SIGNAL(...) PLAIT_STARPU_CHECKED(pthread_cond_signal, 0, __VA_ARGS__)
#define STARPU_PTHREAD_COND_BROADCAST(...) \
  PLAIT_STARPU_CHECKED(pthread_cond_broadcast, 0, __VA_ARGS__)
#define STARPU_PTHREAD_COND_WAIT(...) PLAIT_STARPU_CHECKED(pthread_cond_wait, 0, __VA_ARGS__)
#define STARPU_PTHREAD_COND_TIMEDWAIT(...) \
  PLAIT_STARPU_CHECKED(pthread_cond_timedwait, ETIMEDOUT, __VA_ARGS__)

#define STARPU_PTHREAD_RWLOCK_INIT(...) PLAIT_STARPU_CHECKED(pthread_rwlock_init, 0, __VA_ARGS__)
#define STARPU_PTHREAD_RWLOCK_INIT0 STARPU_PTHREAD_RWLOCK_INIT
#define STARPU_PTHREAD_RWLOCK_DESTROY(...) \
  PLAIT_STARPU_CHECKED(pthread_rwlock_destroy, 0, __VA_ARGS__)
#define STARPU_PTHREAD_RWLOCK_RDLOCK(...) \
  PLAIT_STARPU_CHECKED(pthread_rwlock_rdlock, 0, __VA_ARGS__)
#define STARPU_PTHREAD_RWLOCK_TRYRDLOCK(...) \
  PLAIT_STARPU_CHECKED(pthread_rwlock_tryrdlock, EBUSY, __VA_ARGS__)
#define STARPU_PTHREAD_RWLOCK_WRLOCK(...) \
  PLAIT_STARPU_CHECKED(pthread_rwlock_wrlock, 0, __VA_ARGS__)
#define STARPU_PTHREAD_RWLOCK_TRYWRLOCK(...) \
  PLAIT_STARPU_CHECKED(pthread_rwlock_trywrlock, EBUSY, __VA_ARGS__)
#define STARPU_PTHREAD_RWLOCK_UNLOCK(...) \
  PLAIT_STARPU_CHECKED(pthread_rwlock_unlock, 0, __VA_ARGS__)

#define STARPU_PTHREAD_BARRIER_INIT(...) PLAIT_STARPU_CHECKED(pthread_barrier_init, 0, __VA_ARGS__)
#define STARPU_PTHREAD_BARRIER_DESTROY(...) \
  PLAIT_STARPU_CHECKED(pthread_barrier_destroy, 0, __VA_ARGS__)
#define STARPU_PTHREAD_BARRIER_WAIT(...) \
  PLAIT_STARPU_CHECKED(pthread_barrier_wait, PTHREAD_BARRIER_SERIAL_THREAD, __VA_ARGS__)

#define STARPU_PTHREAD_KEY_CREATE(...) PLAIT_STARPU_CHECKED(pthread_key_create, 0, __VA_ARGS__)
#define STARPU_PTHREAD_KEY_DELETE(...) PLAIT_STARPU_CHECKED(pthread_key_delete, 0, __VA_ARGS__)
#define STARPU_PTHREAD_SETSPECIFIC(...) PLAIT_STARPU_CHECKED(pthread_setspecific, 0, __VA_ARGS__)
#define STARPU_PTHREAD_GETSPECIFIC pthread_getspecific

#ifdef __cplusplus
}
#endif

#endif
