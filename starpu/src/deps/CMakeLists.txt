target_sources(plait-starpu PRIVATE bundles.cpp explicit.cpp graph.cpp tags.cpp)
