target_sources(plait-starpu PRIVATE
  access.cpp account.cpp acquire.cpp allocation.cpp buffers.cpp copying.cpp data_cpy.cpp
  datum.cpp dense_calls.cpp dense_filters.cpp dense_operations.cpp disk.cpp disk_files.cpp
  getters.cpp layout.cpp mapping.cpp medium_cuda.cpp medium_opencl.cpp multiformat.cpp nodes.cpp
  partition.cpp parts.cpp plans.cpp properties.cpp reduction.cpp registration.cpp rehearsal.cpp
  residence.cpp shape.cpp sparse.cpp values.cpp)
