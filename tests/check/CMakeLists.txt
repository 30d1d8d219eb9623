plait_add_tests(plait-check-tests
  SOURCES device_test.cpp innocence_test.cpp mistakes_test.cpp origin_test.cpp seal_test.cpp
          seed_test.cpp unseen_failure_test.cpp watchdog_test.cpp)
