target_sources(plait-starpu PRIVATE binding.cpp each.cpp gangs.cpp queries.cpp types.cpp)
