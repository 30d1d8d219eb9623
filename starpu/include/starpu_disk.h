/* Disks as memory nodes. */
#include <starpu.h>

#ifndef PLAIT_STARPU_DISK_H
#define PLAIT_STARPU_DISK_H

#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `base` is what `plug` returned, and `obj` what `alloc` or `open` did. */
struct starpu_disk_ops {
  void* (*plug)(void* parameter, starpu_ssize_t size);
  void (*unplug)(void* base);
  int (*bandwidth)(unsigned node, void* base);
  void* (*alloc)(void* base, size_t size);
  void (*free)(void* base, void* obj, size_t size);
  void* (*open)(void* base, void* pos, size_t size);
  void (*close)(void* base, void* obj, size_t size);
  int (*read)(void* base, void* obj, void* buf, off_t offset, size_t size);
  int (*write)(void* base, void* obj, const void* buf, off_t offset, size_t size);
  int (*full_read)(void* base, void* obj, void** ptr, size_t* size, unsigned dst_node);
  int (*full_write)(void* base, void* obj, void* ptr, size_t size);

  /* Optional, and never called: the functions above do all the work. */
  void* (*async_write)(void* base, void* obj, void* buf, off_t offset, size_t size);
  void* (*async_read)(void* base, void* obj, void* buf, off_t offset, size_t size);
  void* (*async_full_read)(void* base, void* obj, void** ptr, size_t* size, unsigned dst_node);
  void* (*async_full_write)(void* base, void* obj, void* ptr, size_t size);
  void* (*copy)(void* base_src, void* obj_src, off_t offset_src, void* base_dst, void* obj_dst,
                off_t offset_dst, size_t size);
  void (*wait_request)(void* async_channel);
  int (*test_request)(void* async_channel);
  void (*free_request)(void* async_channel);
};

/* These keep files in the directory that `parameter` names. */
extern struct starpu_disk_ops starpu_disk_stdio_ops;
extern struct starpu_disk_ops starpu_disk_unistd_ops;
extern struct starpu_disk_ops starpu_disk_unistd_o_direct_ops;

#define STARPU_DISK_SIZE_MIN (16 * 1024 * 1024)

/* Returns the new node, or a negative errno. A negative size means no limit. */
int starpu_disk_register(struct starpu_disk_ops* func, void* parameter, starpu_ssize_t size);
void* starpu_disk_open(unsigned node, void* pos, size_t size);
void starpu_disk_close(unsigned node, void* obj, size_t size);

/* The node that STARPU_DISK_SWAP made, or -1. */
extern int starpu_disk_swap_node;

#ifdef __cplusplus
}
#endif

#endif
