// Time, sleep and semaphores. They need no runtime.

#include <starpu.h>
#include <starpu_thread.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace {

const auto loaded = std::chrono::steady_clock::now();

int retry(int (*call)(sem_t*), sem_t* semaphore) {
  for (;;) {
    const int status = call(semaphore);
    if (status == 0 || errno != EINTR) return status;
  }
}

}  // namespace

double starpu_timing_now() {
  const auto elapsed = std::chrono::steady_clock::now() - loaded;
  return std::chrono::duration<double, std::micro>(elapsed).count();
}

void starpu_sleep(float seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

void starpu_usleep(float microseconds) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(microseconds));
}

int starpu_pthread_setname(const char* name) { return pthread_setname_np(pthread_self(), name); }

int starpu_sem_wait(starpu_sem_t* semaphore) { return retry(sem_wait, semaphore); }

int starpu_sem_trywait(starpu_sem_t* semaphore) { return retry(sem_trywait, semaphore); }
