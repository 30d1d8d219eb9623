# One source, against Plait's StarPU layer and against the system's StarPU.
plait_add(EXECUTABLE bench-starpu-handles SOURCES main.c LIBRARIES plait-starpu)
if(STARPU_FOUND)
  plait_add(EXECUTABLE bench-starpu-handles-peer SOURCES main.c LIBRARIES PkgConfig::STARPU)
  add_dependencies(bench-starpu-handles bench-starpu-handles-peer)
endif()
