// It has to compile. Programs define sizes with one letter, and <complex.h> defines I.
#include <plait/build.hpp>

#define A 1
#define B 1
#define C 1
#define D 1
#define E 1
#define F 1
#define G 1
#define H 1
#define I 1
#define J 1
#define K 1
#define L 1
#define M 1
#define N 1
#define O 1
#define P 1
#define Q 1
#define R 1
#define S 1
#define U 1
#define V 1
#define W 1
#define X 1
#define Y 1
#define Z 1

#include <plait/cuda.hpp>
#include <plait/cuda_source.hpp>
#include <plait/mpi.hpp>
#include <plait/opencl.hpp>
#include <plait/plait.hpp>
