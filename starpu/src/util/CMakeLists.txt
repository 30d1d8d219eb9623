target_sources(plait-starpu PRIVATE checks.cpp hash.cpp threads.cpp variables.cpp)
