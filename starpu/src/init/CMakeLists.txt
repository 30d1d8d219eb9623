target_sources(plait-starpu PRIVATE conf.cpp init.cpp)
