#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Timings in the user's cache would steer placement, and the tests' timings would spoil them.
  setenv("PLAIT_MODEL_DIR", "", 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
