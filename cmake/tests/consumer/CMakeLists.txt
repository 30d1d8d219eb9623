cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(plait 0.1 REQUIRED)

add_executable(readme ${EXAMPLES}/readme.cpp)
target_link_libraries(readme PRIVATE plait::plait)

add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE plait::plait)

find_package(plait 0.1 REQUIRED COMPONENTS mpi)
add_executable(cluster cluster.cpp)
target_link_libraries(cluster PRIVATE plait::mpi)
