// Counts text that is already on a CUDA device, beside a copy of it within that device.
#include "wc/resident.hpp"

#include <fmt/core.h>

#include <clocale>
#include <random>
#include <string>
#include <vector>

#include <plait/cuda.hpp>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "device_array.hpp"
#include "rows/row.hpp"
#include "wc/kernels/simd_kernel.hpp"

namespace {

using namespace plait::wc;

constexpr std::size_t sample_bytes = 16 << 20;

std::string make_sample(const std::vector<std::string>& words) {
  std::mt19937 random(1);
  std::string text;
  while (text.size() < sample_bytes)
    text.append(words[random() % words.size()]) += random() % 10 == 0 ? '\n' : ' ';
  text.resize(sample_bytes);
  return text;
}

template <class F>
double median_seconds(F function) {
  std::vector<double> times(9);
  function();
  for (double& time : times) time = example::seconds(function);
  return example::median(times);
}

void measure(const char* label, const std::string& sample, std::size_t copies) {
  const std::size_t size = copies * sample_bytes;
  const auto text = bench::device_array<U8>(size);
  const auto spare = bench::device_array<U8>(size);
  for (std::size_t i = 0; i < copies; ++i)
    example::check(cudaMemcpy(text.get() + i * sample_bytes, sample.data(), sample_bytes,
                              cudaMemcpyHostToDevice));
  const double gigabytes = static_cast<double>(size) / 1e9;
  const double copy_rate =
      2 * gigabytes / median_seconds([&] {
        example::check(cudaMemcpy(spare.get(), text.get(), size, cudaMemcpyDeviceToDevice));
        example::check(cudaDeviceSynchronize());
      });

  plait::Runtime runtime;
  for (const auto& [options, wanted] : {std::pair("-lwc", Wanted{true, true, false, true}),
                                        {"-lwmc", {true, true, true, true}},
                                        {"-lwmcL", everything}}) {
    const Alphabet alphabet(wanted);
    ResidentCounter counter(runtime, alphabet, plait::cuda::device(0));
    Counts counts;
    const double rate = gigabytes / median_seconds([&] {
                          counter.add_cuda_memory({text.get(), size});
                          counts = counter.finish();
                        });
    Tally tally = start_of_text;
    for (std::size_t i = 0; i < copies; ++i)
      add_simd({reinterpret_cast<const U8*>(sample.data()), sample_bytes}, alphabet, tally);
    example::require(counts == alphabet.finish(tally), "the GPU and the CPU differ");
    bench::report({fmt::format("Counting text on a GPU: {}, {}", label, options),
                   rate,
                   "GB/s",
                   {},
                   bench::bound(copy_rate / 2)});
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t mebibytes = 4096;
  example::Program program("Counts text that is already on a GPU.");
  program.number("--mebibytes", mebibytes, "The size of the text", sample_bytes >> 20);
  return program.run(argc, argv, [&] {
    example::require(std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr, "C.UTF-8 is missing");
    const std::size_t copies = (mebibytes << 20) / sample_bytes;
    measure("ASCII", make_sample({"a", "of", "the", "task", "runs", "worker", "dependency", "it."}),
            copies);
    measure("Mixed scripts",
            make_sample({"the", "naïve", "задача", "и", "δεδομένα", "並列", "こんにちは", "데이터",
                         "\u201Cquoted\u201D", "🙂", "one\u3000two", "10\u00A0km"}),
            copies);
  });
}
