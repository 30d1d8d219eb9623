// Small services that need no runtime: the environment, time, checksums and threads.

#include <starpu_hash.h>
#include <starpu_thread.h>
#include <strings.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <string>
#include <thread>

namespace {

const auto loaded = std::chrono::steady_clock::now();

[[noreturn]] void reject(const char* name, const char* expected) {
  fprintf(stderr, "[starpu] %s is '%s', but must be %s\n", name, getenv(name), expected);
  abort();
}

int retry(int (*call)(sem_t*), sem_t* semaphore) {
  for (;;) {
    const int status = call(semaphore);
    if (status == 0 || errno != EINTR) return status;
  }
}

}  // namespace

char* starpu_getenv(const char* name) { return getenv(name); }

int starpu_get_env_number(const char* name) { return starpu_get_env_number_default(name, -1); }

int starpu_get_env_number_default(const char* name, int fallback) {
  const char* text = getenv(name);
  if (text == nullptr) return fallback;
  char* end = nullptr;
  const long value = strtol(text, &end, 10);
  if (*end != '\0' || value < 0 || value > INT_MAX) reject(name, "a whole number from 0 up");
  return static_cast<int>(value);
}

float starpu_get_env_float_default(const char* name, float fallback) {
  const char* text = getenv(name);
  if (text == nullptr) return fallback;
  char* end = nullptr;
  const float value = strtof(text, &end);
  if (*end != '\0') reject(name, "a number");
  return value;
}

int starpu_get_env_size_default(const char* name, int fallback) {
  const char* set = getenv(name);
  std::string text = set != nullptr ? set : "";
  std::erase_if(text, [](unsigned char c) { return isspace(c) != 0; });
  if (text.empty()) return fallback;
  char* end = nullptr;
  const long value = strtol(text.c_str(), &end, 10);
  const auto unit = std::string_view("BKMG").find(static_cast<char>(toupper(*end ? *end : 'K')));
  if (end == text.c_str() || unit == std::string_view::npos || value < 0 ||
      value > (INT_MAX >> (10 * unit))) {
    reject(name, "a size below 2G, such as 512B, 64K or 8M");
  }
  return static_cast<int>(value << (10 * unit));
}

int starpu_get_env_string_var_default(const char* name, const char* choices[], int fallback) {
  const char* text = getenv(name);
  if (text == nullptr) return fallback;
  std::string expected = "one of:";
  for (int i = 0; choices[i] != nullptr; ++i) {
    if (strcasecmp(choices[i], text) == 0) return i;
    expected.append(" ").append(choices[i]);
  }
  reject(name, expected.c_str());
}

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

uint32_t starpu_hash_crc32c_be_n(const void* bytes, size_t count, uint32_t crc) {
  // Castagnoli's polynomial, highest bit first, as in the footprints that StarPU prints.
  constexpr uint32_t polynomial = 0x1EDC6F41;
  for (const unsigned char byte : std::string_view(static_cast<const char*>(bytes), count)) {
    crc ^= uint32_t{byte} << 24;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ (crc >> 31) * polynomial;
  }
  return crc;
}

uint32_t starpu_hash_crc32c_be(uint32_t value, uint32_t crc) {
  return starpu_hash_crc32c_be_n(&value, sizeof value, crc);
}

uint32_t starpu_hash_crc32c_be_ptr(void* pointer, uint32_t crc) {
  return starpu_hash_crc32c_be_n(&pointer, sizeof pointer, crc);
}

uint32_t starpu_hash_crc32c_string(const char* text, uint32_t crc) {
  return starpu_hash_crc32c_be_n(text, strlen(text), crc);
}

int starpu_pthread_setname(const char* name) { return pthread_setname_np(pthread_self(), name); }

int starpu_sem_wait(starpu_sem_t* semaphore) { return retry(sem_wait, semaphore); }

int starpu_sem_trywait(starpu_sem_t* semaphore) { return retry(sem_trywait, semaphore); }
