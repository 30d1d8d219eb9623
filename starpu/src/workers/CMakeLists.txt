target_sources(plait-starpu PRIVATE queries.cpp types.cpp)
