target_sources(plait-starpu PRIVATE checks.cpp helpers.cpp)
