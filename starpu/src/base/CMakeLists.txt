target_sources(plait-starpu PRIVATE environment.cpp lifecycle.cpp misuse.cpp state.cpp)
