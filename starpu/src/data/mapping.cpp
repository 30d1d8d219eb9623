// What an interface's methods call to map memory, and to mark their copies in a trace.
#include <starpu.h>

namespace {

int map_status(unsigned from, unsigned to) {
  return from == STARPU_MAIN_RAM && to == STARPU_MAIN_RAM ? 0 : -EIO;
}

}  // namespace

uintptr_t starpu_interface_map(uintptr_t src, size_t src_offset, unsigned src_node,
                               unsigned dst_node, size_t /*size*/, int* ret) {
  *ret = map_status(src_node, dst_node);
  return *ret == 0 ? src + src_offset : 0;
}

int starpu_interface_unmap(uintptr_t /*src*/, size_t /*src_offset*/, unsigned src_node,
                           uintptr_t /*dst*/, unsigned dst_node, size_t /*size*/) {
  return map_status(src_node, dst_node);
}

int starpu_interface_update_map(uintptr_t /*src*/, size_t /*src_offset*/, unsigned src_node,
                                uintptr_t /*dst*/, size_t /*dst_offset*/, unsigned dst_node,
                                size_t /*size*/) {
  return map_status(src_node, dst_node);
}

void starpu_interface_data_copy(unsigned /*src_node*/, unsigned /*dst_node*/, size_t /*size*/) {}

void starpu_interface_start_driver_copy_async(unsigned /*src_node*/, unsigned /*dst_node*/,
                                              double* start) {
  *start = starpu_timing_now();
}

void starpu_interface_end_driver_copy_async(unsigned /*src_node*/, unsigned /*dst_node*/,
                                            double /*start*/) {}
