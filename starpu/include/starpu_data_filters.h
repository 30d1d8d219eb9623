/* Cutting a handle into parts. */
#include <starpu.h>

#ifndef PLAIT_STARPU_DATA_FILTERS_H
#define PLAIT_STARPU_DATA_FILTERS_H

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

struct starpu_data_filter {
  /* Describes part `id` of `nparts`, within the memory of its father. */
  void (*filter_func)(void* father_interface, void* child_interface, struct starpu_data_filter*,
                      unsigned id, unsigned nparts);
  unsigned nchildren;
  unsigned (*get_nchildren)(struct starpu_data_filter*, starpu_data_handle_t initial_handle);
  struct starpu_data_interface_ops* (*get_child_ops)(struct starpu_data_filter*, unsigned id);
  unsigned filter_arg;
  void* filter_arg_ptr;
};

/* One cut at a time. The whole cannot be used until it is undone. */
void starpu_data_partition(starpu_data_handle_t handle, struct starpu_data_filter* f);
void starpu_data_unpartition(starpu_data_handle_t handle, unsigned gathering_node);
int starpu_data_get_nb_children(starpu_data_handle_t handle);
starpu_data_handle_t starpu_data_get_child(starpu_data_handle_t handle, unsigned i);
starpu_data_handle_t starpu_data_get_sub_data(starpu_data_handle_t handle, unsigned depth, ...);
starpu_data_handle_t starpu_data_vget_sub_data(starpu_data_handle_t handle, unsigned depth,
                                               va_list pa);
void starpu_data_map_filters(starpu_data_handle_t handle, unsigned nfilters, ...);
void starpu_data_vmap_filters(starpu_data_handle_t handle, unsigned nfilters, va_list pa);
void starpu_data_map_filters_parray(starpu_data_handle_t handle, int nfilters,
                                    struct starpu_data_filter** filters);
void starpu_data_map_filters_array(starpu_data_handle_t handle, int nfilters,
                                   struct starpu_data_filter* filters);

/* Any number of cuts. Tasks may use whole and parts in any order; the calls that submit a switch
 * only make it happen earlier. */
void starpu_data_partition_plan(starpu_data_handle_t handle, struct starpu_data_filter* f,
                                starpu_data_handle_t* children);
void starpu_data_partition_submit(starpu_data_handle_t handle, unsigned nparts,
                                  starpu_data_handle_t* children);
void starpu_data_partition_submit_sequential_consistency(starpu_data_handle_t handle,
                                                         unsigned nparts,
                                                         starpu_data_handle_t* children,
                                                         int sequential_consistency);
void starpu_data_partition_readonly_submit(starpu_data_handle_t handle, unsigned nparts,
                                           starpu_data_handle_t* children);
void starpu_data_partition_readonly_submit_sequential_consistency(starpu_data_handle_t handle,
                                                                  unsigned nparts,
                                                                  starpu_data_handle_t* children,
                                                                  int sequential_consistency);
void starpu_data_partition_readwrite_upgrade_submit(starpu_data_handle_t handle, unsigned nparts,
                                                    starpu_data_handle_t* children);
void starpu_data_partition_readonly_downgrade_submit(starpu_data_handle_t handle, unsigned nparts,
                                                     starpu_data_handle_t* children);
void starpu_data_unpartition_submit(starpu_data_handle_t handle, unsigned nparts,
                                    starpu_data_handle_t* children, int gathering_node);
void starpu_data_unpartition_readonly_submit(starpu_data_handle_t handle, unsigned nparts,
                                             starpu_data_handle_t* children, int gathering_node);
void starpu_data_unpartition_submit_sequential_consistency(starpu_data_handle_t handle,
                                                           unsigned nparts,
                                                           starpu_data_handle_t* children,
                                                           int gathering_node,
                                                           int sequential_consistency);
void starpu_data_unpartition_submit_sequential_consistency_cb(
    starpu_data_handle_t handle, unsigned nparts, starpu_data_handle_t* children,
    int gathering_node, int sequential_consistency, void (*callback_func)(void*),
    void* callback_arg);
void starpu_data_partition_clean(starpu_data_handle_t handle, unsigned nparts,
                                 starpu_data_handle_t* children);
void starpu_data_partition_clean_node(starpu_data_handle_t handle, unsigned nparts,
                                      starpu_data_handle_t* children, int gathering_node);

/* Part `id` of `n` elements: its length, and its offset in bytes if an element takes `blocksize`
 * times `elemsize`. The first `n % nparts` parts have one element more. */
void starpu_filter_nparts_compute_chunk_size_and_offset(unsigned n, unsigned nparts,
                                                        size_t elemsize, unsigned id,
                                                        unsigned blocksize, unsigned* chunk_size,
                                                        size_t* offset);

/* A `block` filter cuts x, `vertical` y, `depth` z and `time` t; an ndim filter cuts dimension
 * `filter_arg`. With `shadow`, parts overlap by the width in `filter_arg_ptr` on each side. A
 * `pick` filter gives slices of one dimension fewer, from the position in `filter_arg_ptr` on. */
typedef void plait_starpu_filter(void* father_interface, void* child_interface,
                                 struct starpu_data_filter* f, unsigned id, unsigned nparts);
typedef struct starpu_data_interface_ops* plait_starpu_child_ops(struct starpu_data_filter* f,
                                                                 unsigned child);

plait_starpu_filter starpu_vector_filter_block;
plait_starpu_filter starpu_vector_filter_block_shadow;
plait_starpu_filter starpu_vector_filter_list;
plait_starpu_filter starpu_vector_filter_list_long;
plait_starpu_filter starpu_vector_filter_divide_in_2;
plait_starpu_filter starpu_vector_filter_pick_variable;
plait_starpu_child_ops starpu_vector_filter_pick_variable_child_ops;

plait_starpu_filter starpu_matrix_filter_block;
plait_starpu_filter starpu_matrix_filter_block_shadow;
plait_starpu_filter starpu_matrix_filter_vertical_block;
plait_starpu_filter starpu_matrix_filter_vertical_block_shadow;
plait_starpu_filter starpu_matrix_filter_pick_vector_y;
plait_starpu_filter starpu_matrix_filter_pick_variable;
plait_starpu_child_ops starpu_matrix_filter_pick_vector_child_ops;
plait_starpu_child_ops starpu_matrix_filter_pick_variable_child_ops;

plait_starpu_filter starpu_block_filter_block;
plait_starpu_filter starpu_block_filter_block_shadow;
plait_starpu_filter starpu_block_filter_vertical_block;
plait_starpu_filter starpu_block_filter_vertical_block_shadow;
plait_starpu_filter starpu_block_filter_depth_block;
plait_starpu_filter starpu_block_filter_depth_block_shadow;
plait_starpu_filter starpu_block_filter_pick_matrix_y;
plait_starpu_filter starpu_block_filter_pick_matrix_z;
plait_starpu_filter starpu_block_filter_pick_variable;
plait_starpu_child_ops starpu_block_filter_pick_matrix_child_ops;
plait_starpu_child_ops starpu_block_filter_pick_variable_child_ops;

plait_starpu_filter starpu_tensor_filter_block;
plait_starpu_filter starpu_tensor_filter_block_shadow;
plait_starpu_filter starpu_tensor_filter_vertical_block;
plait_starpu_filter starpu_tensor_filter_vertical_block_shadow;
plait_starpu_filter starpu_tensor_filter_depth_block;
plait_starpu_filter starpu_tensor_filter_depth_block_shadow;
plait_starpu_filter starpu_tensor_filter_time_block;
plait_starpu_filter starpu_tensor_filter_time_block_shadow;
plait_starpu_filter starpu_tensor_filter_pick_block_y;
plait_starpu_filter starpu_tensor_filter_pick_block_z;
plait_starpu_filter starpu_tensor_filter_pick_block_t;
plait_starpu_filter starpu_tensor_filter_pick_variable;
plait_starpu_child_ops starpu_tensor_filter_pick_block_child_ops;
plait_starpu_child_ops starpu_tensor_filter_pick_variable_child_ops;

plait_starpu_filter starpu_ndim_filter_block;
plait_starpu_filter starpu_ndim_filter_block_shadow;
plait_starpu_filter starpu_ndim_filter_to_tensor;
plait_starpu_filter starpu_ndim_filter_to_block;
plait_starpu_filter starpu_ndim_filter_to_matrix;
plait_starpu_filter starpu_ndim_filter_to_vector;
plait_starpu_filter starpu_ndim_filter_to_variable;
plait_starpu_filter starpu_ndim_filter_pick_ndim;
plait_starpu_filter starpu_ndim_filter_5d_pick_tensor;
plait_starpu_filter starpu_ndim_filter_4d_pick_block;
plait_starpu_filter starpu_ndim_filter_3d_pick_matrix;
plait_starpu_filter starpu_ndim_filter_2d_pick_vector;
plait_starpu_filter starpu_ndim_filter_1d_pick_variable;
plait_starpu_filter starpu_ndim_filter_pick_variable;
plait_starpu_child_ops starpu_ndim_filter_pick_tensor_child_ops;
plait_starpu_child_ops starpu_ndim_filter_pick_block_child_ops;
plait_starpu_child_ops starpu_ndim_filter_pick_matrix_child_ops;
plait_starpu_child_ops starpu_ndim_filter_pick_vector_child_ops;
plait_starpu_child_ops starpu_ndim_filter_pick_variable_child_ops;
plait_starpu_child_ops starpu_ndim_filter_to_tensor_child_ops;
plait_starpu_child_ops starpu_ndim_filter_to_block_child_ops;
plait_starpu_child_ops starpu_ndim_filter_to_matrix_child_ops;
plait_starpu_child_ops starpu_ndim_filter_to_vector_child_ops;
plait_starpu_child_ops starpu_ndim_filter_to_variable_child_ops;

plait_starpu_filter starpu_csr_filter_vertical_block;

plait_starpu_filter starpu_bcsr_filter_vertical_block;
plait_starpu_filter starpu_bcsr_filter_canonical_block;
plait_starpu_child_ops starpu_bcsr_filter_canonical_block_child_ops;
unsigned starpu_bcsr_filter_canonical_block_get_nchildren(struct starpu_data_filter* f,
                                                          starpu_data_handle_t handle);

#ifdef __cplusplus
}
#endif

#endif
