/* Handles: their access modes, their end, and the program's own access to them. */
#include <starpu.h>

#ifndef PLAIT_STARPU_DATA_H
#define PLAIT_STARPU_DATA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct starpu_codelet;
struct starpu_data_interface_ops;

typedef struct _starpu_data_state* starpu_data_handle_t;
typedef struct starpu_arbiter* starpu_arbiter_t;

#define STARPU_MAIN_RAM 0

enum starpu_data_access_mode {
  STARPU_R = 1,
  STARPU_W = 2,
  STARPU_RW = STARPU_R | STARPU_W,
  STARPU_SCRATCH = 1 << 2,
  STARPU_REDUX = 1 << 3,
  STARPU_COMMUTE = 1 << 4,
  STARPU_SSEND = 1 << 5,
  STARPU_LOCALITY = 1 << 6,
  STARPU_MPI_REDUX = 1 << 7,
  STARPU_NOPLAN = 1 << 8,
  STARPU_UNMAP = 1 << 9,
  STARPU_NOFOOTPRINT = 1 << 10,
  STARPU_NONE = 1 << 11,
  STARPU_ACCESS_MODE_MAX = 1 << 12
};

/* Only the first brings the value back to the program's buffer; the last does not wait. */
void starpu_data_unregister(starpu_data_handle_t handle);
void starpu_data_unregister_no_coherency(starpu_data_handle_t handle);
void starpu_data_unregister_submit(starpu_data_handle_t handle);

/* Both discard the value. Invalidating also frees the memory that the runtime allocated. */
void starpu_data_deinitialize(starpu_data_handle_t handle);
void starpu_data_deinitialize_submit(starpu_data_handle_t handle);
void starpu_data_invalidate(starpu_data_handle_t handle);
void starpu_data_invalidate_submit(starpu_data_handle_t handle);

/* Labels and settings. */
void starpu_data_set_name(starpu_data_handle_t handle, const char* name);
void starpu_data_set_coordinates(starpu_data_handle_t handle, unsigned dimensions, ...);
void starpu_data_set_coordinates_array(starpu_data_handle_t handle, unsigned dimensions,
                                       int dims[]);
unsigned starpu_data_get_coordinates_array(starpu_data_handle_t handle, unsigned dimensions,
                                           int dims[]);
void starpu_data_set_user_data(starpu_data_handle_t handle, void* user_data);
void* starpu_data_get_user_data(starpu_data_handle_t handle);
void starpu_data_set_sched_data(starpu_data_handle_t handle, void* sched_data);
void* starpu_data_get_sched_data(starpu_data_handle_t handle);
void starpu_data_set_sequential_consistency_flag(starpu_data_handle_t handle, unsigned flag);
unsigned starpu_data_get_sequential_consistency_flag(starpu_data_handle_t handle);
void starpu_data_set_default_sequential_consistency_flag(unsigned flag);
unsigned starpu_data_get_default_sequential_consistency_flag(void);
void starpu_data_set_ooc_flag(starpu_data_handle_t handle, unsigned flag);
unsigned starpu_data_get_ooc_flag(starpu_data_handle_t handle);
void starpu_data_set_wt_mask(starpu_data_handle_t handle, uint32_t wt_mask);
void starpu_data_set_reduction_methods(starpu_data_handle_t handle, struct starpu_codelet* redux_cl,
                                       struct starpu_codelet* init_cl);
void starpu_data_set_reduction_methods_with_args(starpu_data_handle_t handle,
                                                 struct starpu_codelet* redux_cl,
                                                 void* redux_cl_arg, struct starpu_codelet* init_cl,
                                                 void* init_cl_arg);
struct starpu_data_interface_ops* starpu_data_get_interface_ops(starpu_data_handle_t handle);

/* A task always takes all of its commuting data at once, as under one arbiter. */
starpu_arbiter_t starpu_arbiter_create(void);
void starpu_data_assign_arbiter(starpu_data_handle_t handle, starpu_arbiter_t arbiter);
void starpu_arbiter_destroy(starpu_arbiter_t arbiter);

/* The program's own access. Every form lasts until a release. */
#define STARPU_ACQUIRE_NO_NODE (-1)
#define STARPU_ACQUIRE_NO_NODE_LOCK_ALL (-2)

int starpu_data_acquire(starpu_data_handle_t handle, enum starpu_data_access_mode mode);
int starpu_data_acquire_on_node(starpu_data_handle_t handle, int node,
                                enum starpu_data_access_mode mode);
int starpu_data_acquire_try(starpu_data_handle_t handle, enum starpu_data_access_mode mode);
int starpu_data_acquire_on_node_try(starpu_data_handle_t handle, int node,
                                    enum starpu_data_access_mode mode);
int starpu_data_acquire_cb(starpu_data_handle_t handle, enum starpu_data_access_mode mode,
                           void (*callback)(void*), void* arg);
int starpu_data_acquire_on_node_cb(starpu_data_handle_t handle, int node,
                                   enum starpu_data_access_mode mode, void (*callback)(void*),
                                   void* arg);
int starpu_data_acquire_cb_sequential_consistency(starpu_data_handle_t handle,
                                                  enum starpu_data_access_mode mode,
                                                  void (*callback)(void*), void* arg,
                                                  int sequential_consistency);
int starpu_data_acquire_on_node_cb_sequential_consistency(starpu_data_handle_t handle, int node,
                                                          enum starpu_data_access_mode mode,
                                                          void (*callback)(void*), void* arg,
                                                          int sequential_consistency);
void starpu_data_release(starpu_data_handle_t handle);
void starpu_data_release_on_node(starpu_data_handle_t handle, int node);
void starpu_data_release_to(starpu_data_handle_t handle, enum starpu_data_access_mode down_to_mode);
void starpu_data_release_to_on_node(starpu_data_handle_t handle,
                                    enum starpu_data_access_mode down_to_mode, int node);

/* Where the copies are. */
enum starpu_is_prefetch {
  STARPU_FETCH,
  STARPU_TASK_PREFETCH,
  STARPU_PREFETCH,
  STARPU_IDLEFETCH,
  STARPU_NFETCH
};

int starpu_data_request_allocation(starpu_data_handle_t handle, unsigned node);
int starpu_data_fetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
                                      int prio);
int starpu_data_idle_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_idle_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node,
                                           unsigned async, int prio);
void starpu_data_wont_use(starpu_data_handle_t handle);
int starpu_data_can_evict(starpu_data_handle_t handle, unsigned node,
                          enum starpu_is_prefetch is_prefetch);
int starpu_data_evict_from_node(starpu_data_handle_t handle, unsigned node);
unsigned starpu_data_is_on_node(starpu_data_handle_t handle, unsigned node);
unsigned starpu_data_test_if_allocated_on_node(starpu_data_handle_t handle, unsigned memory_node);
unsigned starpu_data_test_if_mapped_on_node(starpu_data_handle_t handle, unsigned memory_node);
void starpu_data_query_status(starpu_data_handle_t handle, int memory_node, int* is_allocated,
                              int* is_valid, int* is_requested);
void starpu_data_query_status2(starpu_data_handle_t handle, int memory_node, int* is_allocated,
                               int* is_valid, int* is_loading, int* is_requested);
void starpu_data_display_memory_stats(void);

/* Copies between handles, ordered like tasks. */
int starpu_data_cpy(starpu_data_handle_t dst_handle, starpu_data_handle_t src_handle,
                    int asynchronous, void (*callback_func)(void*), void* callback_arg);
int starpu_data_cpy_priority(starpu_data_handle_t dst_handle, starpu_data_handle_t src_handle,
                             int asynchronous, void (*callback_func)(void*), void* callback_arg,
                             int priority);
int starpu_data_dup_ro(starpu_data_handle_t* dst_handle, starpu_data_handle_t src_handle,
                       int asynchronous);

#ifdef __cplusplus
}
#endif

#endif
