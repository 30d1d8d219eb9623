#include <starpu_hash.h>

#include <cstring>
#include <string_view>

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
