/* Memory nodes, and allocating on them. Node 0 is main memory; devices and disks follow. */
#include <starpu.h>

#ifndef PLAIT_STARPU_STDLIB_H
#define PLAIT_STARPU_STDLIB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum starpu_node_kind {
  STARPU_UNUSED = 0,
  STARPU_CPU_RAM = 1,
  STARPU_CUDA_RAM = 2,
  STARPU_OPENCL_RAM = 3,
  STARPU_MAX_FPGA_RAM = 4,
  STARPU_DISK_RAM = 5,
  STARPU_MPI_MS_RAM = 6,
  STARPU_TCPIP_MS_RAM = 7,
  STARPU_HIP_RAM = 8,
  STARPU_MAX_RAM = 8,
  STARPU_NRAM = 9
};

unsigned starpu_memory_nodes_get_count(void);
unsigned starpu_memory_nodes_get_count_by_kind(enum starpu_node_kind kind);
unsigned starpu_memory_node_get_ids_by_type(enum starpu_node_kind kind, unsigned* memory_nodes_ids,
                                            unsigned maxsize);
unsigned starpu_memory_nodes_get_numa_count(void);
enum starpu_node_kind starpu_node_get_kind(unsigned node);
int starpu_memory_node_get_devid(unsigned node);
int starpu_memory_node_get_name(unsigned node, char* name, size_t size);

#define STARPU_MALLOC_PINNED (1ULL << 1)
#define STARPU_MALLOC_COUNT (1ULL << 2)
#define STARPU_MALLOC_NORECLAIM (1ULL << 3)
#define STARPU_MEMORY_WAIT (1ULL << 4)
#define STARPU_MEMORY_OVERFLOW (1ULL << 5)
#define STARPU_MALLOC_SIMULATION_FOLDED (1ULL << 6)
#define STARPU_MALLOC_SIMULATION_UNIQUE (1ULL << 7)

int starpu_malloc(void** address, size_t bytes);
int starpu_malloc_flags(void** address, size_t bytes, int flags);
int starpu_free(void* memory);
int starpu_free_flags(void* memory, size_t bytes, int flags);
int starpu_free_noflag(void* memory, size_t bytes);
void starpu_malloc_set_align(size_t align);
int starpu_memory_pin(void* addr, size_t size);
int starpu_memory_unpin(void* addr, size_t size);

#define starpu_data_malloc_pinned_if_possible starpu_malloc
#define starpu_data_free_pinned_if_possible starpu_free

typedef int (*starpu_malloc_hook)(unsigned dst_node, void** address, size_t bytes, int flags);
typedef int (*starpu_free_hook)(unsigned dst_node, void* memory, size_t bytes, int flags);
void starpu_malloc_set_hooks(starpu_malloc_hook malloc_hook, starpu_free_hook free_hook);

/* The result is a pointer, a cl_mem or a disk's object, and 0 if there is no room. */
uintptr_t starpu_malloc_on_node(unsigned dst_node, size_t size);
uintptr_t starpu_malloc_on_node_flags(unsigned dst_node, size_t size, int flags);
void starpu_free_on_node(unsigned dst_node, uintptr_t addr, size_t size);
void starpu_free_on_node_flags(unsigned dst_node, uintptr_t addr, size_t size, int flags);
void starpu_malloc_on_node_set_default_flags(unsigned node, int flags);

/* The account of a node's memory. Without a limit, its total and what is available are -1. */
starpu_ssize_t starpu_memory_get_total(unsigned node);
starpu_ssize_t starpu_memory_get_available(unsigned node);
size_t starpu_memory_get_used(unsigned node);
starpu_ssize_t starpu_memory_get_total_all_nodes(void);
starpu_ssize_t starpu_memory_get_available_all_nodes(void);
size_t starpu_memory_get_used_all_nodes(void);
int starpu_memory_allocate(unsigned node, size_t size, int flags);
void starpu_memory_deallocate(unsigned node, size_t size);
void starpu_memory_wait_available(unsigned node, size_t size);

#ifdef __cplusplus
}
#endif

#endif
