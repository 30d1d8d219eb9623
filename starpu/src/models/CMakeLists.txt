target_sources(plait-starpu PRIVATE archs.cpp bound.cpp bus.cpp files.cpp history.cpp models.cpp
                                    observe.cpp predictions.cpp print.cpp profiling.cpp)
# A false alarm of g++ 12 for a short literal plus a temporary string.
target_compile_options(plait-starpu PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
