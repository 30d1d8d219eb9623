// Measures the snake's accuracy and speed on generated scenes.
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <plait/cuda.hpp>
#include <plait/plait.hpp>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "rows/row.hpp"
#include "snake/scenes/scenes.hpp"

namespace {

using namespace plait::snake;
using scenes::Law;
using scenes::Scene;

struct Settings {
  std::size_t draws = 8;
  std::size_t first = 0;
  std::size_t side = 12248;
  std::size_t runs = 5;
  std::vector<std::string> large = {"dark", "star", "horse"};
  std::string save;
};

void save_pgm(const Image& image, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << "P5 " << image.width() << ' ' << image.height() << " 65535\n";
  for (const std::uint16_t sample : image.samples())
    file.put(static_cast<char>(sample >> 8)).put(static_cast<char>(sample));
  example::require(file.flush().good(), "cannot write " + path);
}

/// Each draw has figures and noise of its own.
void small_scenes(const Settings& settings) {
  plait::Runtime rt;
  fmt::print("{:12} {:>8} {:>9} {:>7} {:>6} {:>7}  model\n", "scene", "mean IoU", "worst IoU",
             "target", "nodes", "ms");
  double below_target = 0;
  for (std::size_t index = 0; index < scenes::standard().size(); ++index) {
    std::vector<double> ious;
    std::vector<double> times;
    std::vector<double> nodes;
    Scene scene;
    Result result;
    for (std::size_t draw = settings.first; draw < settings.first + settings.draws; ++draw) {
      scene = scenes::standard(draw)[index];
      const Image image = scenes::render(rt, scene, draw * 100 + index);
      if (!settings.save.empty() && draw == settings.first) {
        Scene truth = scene;
        truth.object = {Law::Kind::gaussian, 65534};
        truth.background = {Law::Kind::gaussian, 0};
        save_pgm(image, fmt::format("{}/{}.pgm", settings.save, scene.name));
        save_pgm(scenes::render(rt, truth, 0),
                 fmt::format("{}/{}-mask.pgm", settings.save, scene.name));
      }
      times.push_back(example::seconds([&] { result = segment(rt, image); }));
      ious.push_back(scenes::iou(result, scene.figure));
      nodes.push_back(result.objects.empty() ? 0 : double(result.objects[0].outline.size()));
    }
    fmt::print("{:12} {:8.4f} {:9.4f} {:7.3f} {:6.0f} {:7.1f}  {}\n", scene.name,
               std::reduce(ious.begin(), ious.end()) / double(ious.size()), std::ranges::min(ious),
               scene.least_iou, example::median(nodes), 1e3 * example::median(times),
               name(result.model));
    if (std::ranges::min(ious) < scene.least_iou) ++below_target;
  }
  bench::report({"The snake's accuracy: scenes whose worst IoU is below its target",
                 below_target,
                 "scenes",
                 {},
                 bench::bound(0)});
}

void false_alarms(const Settings& settings) {
  plait::Runtime rt;
  using enum Law::Kind;
  std::size_t all_alarms = 0;
  for (const auto& [label, law] : {std::pair{"Gaussian", Law{gaussian, 20000, 1000}},
                                   {"Gaussian, 0.4 levels wide", {gaussian, 100, 0.4}},
                                   {"gamma, 1 look", {gamma, 1000, 1}},
                                   {"gamma, 4 looks", {gamma, 50, 4}},
                                   {"Poisson, mean 0.01", {poisson, 0.01}},
                                   {"Poisson, mean 0.5", {poisson, 0.5}},
                                   {"Poisson, mean 30", {poisson, 30}}}) {
    std::size_t images = 0;
    std::size_t alarms = 0;
    for (std::size_t side = 8; side <= 1024; side *= 2) {
      for (std::size_t i = 0; i < settings.draws * 1024 / side; ++i, ++images) {
        const Scene scene{"noise", {}, law, law, side};
        alarms += segment(rt, scenes::render(rt, scene, settings.first + images)).objects.size();
      }
    }
    fmt::print("{:26} {} objects in {} images\n", label, alarms, images);
    all_alarms += alarms;
  }
  bench::report({"The snake's accuracy: objects found in pure noise",
                 double(all_alarms),
                 "objects",
                 {},
                 bench::bound(0)});
}

/// Reports the run with the median time, and returns its result.
Result time_large(plait::Runtime& rt, const Image& image, Device device, const Settings& settings,
                  const std::string& what, bench::Target target = {}) {
  std::vector<Result> results;
  results.reserve(settings.runs);
  for (std::size_t run = 0; run < settings.runs; ++run)
    results.push_back(segment(rt, image, {.device = device}));
  const double first = results.front().times.total;
  std::ranges::sort(results, {}, [](const Result& result) { return result.times.total; });
  const Result& result = results[results.size() / 2];
  bench::report({what, 1e3 * result.times.total, "ms", {}, target});
  fmt::print("  Cumulating took {:.1f} ms, the fit {:.1f}, and the first run {:.1f}\n",
             1e3 * result.times.cumulate, 1e3 * result.times.fit, 1e3 * first);
  return result;
}

void large_scenes(const Settings& settings) {
  plait::Runtime rt;
  plait::Runtime alone({.cpu_workers = 1});
  bool memory_known = false;
  for (Scene scene : scenes::standard(settings.first)) {
    if (std::ranges::count(settings.large, scene.name) == 0) continue;
    scene.side = settings.side;
    const Image image = scenes::render(rt, scene, settings.first);
    const auto pixels = double(image.samples().size());
    const std::string what =
        fmt::format("The snake on {:.0f} megapixels: {}, ", pixels / 1e6, scene.name);
    const auto at_most = [&](double ms) {
      return settings.side == Settings{}.side ? bench::bound(ms) : bench::Target{};
    };
    const Result expected = time_large(alone, image, Device::cpu, settings, what + "one core");
    example::require(expected.objects.size() == 1, "no object was found");
    const auto compare = [&](const Image& input, Device device, const char* label,
                             bench::Target target) {
      const Result result = time_large(rt, input, device, settings, what + label, target);
      example::require(result.objects.at(0).outline == expected.objects[0].outline,
                       "the outline differs from that of one core");
    };
    compare(image, Device::cpu, "all cores",
            rt.cpu_workers() >= 16 ? at_most(500) : bench::Target{});
    if (rusage usage{}; !std::exchange(memory_known, true) && getrusage(RUSAGE_SELF, &usage) == 0)
      bench::report({what + "peak memory",
                     1024 * double(usage.ru_maxrss) / pixels,
                     "B/pixel",
                     {},
                     at_most(8)});
#if PLAIT_HAS_CUDA
    if (rt.start(plait::cuda::backend()) != 0) {
      const bench::Target target = at_most(std::min(60.0, 1e3 * expected.times.total / 7));
      compare(image, Device::cuda, "CUDA", target);
      const Image locked(image.samples(), image.width(), Device::cuda);
      compare(locked, Device::cuda, "CUDA, page-locked", target);
    }
#endif
    fmt::print("  IoU {:.5f} with {} nodes\n", scenes::iou(expected, scene.figure),
               expected.objects[0].outline.size());
  }
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> parts = {"small", "noise", "large"};
  example::Program program("Measures the snake's accuracy and speed on generated scenes");
  program.some_of("--parts", parts, "Scenes of 512x512, false alarms on noise, large scenes");
  program.number("--draws", settings.draws, "Images of each small scene");
  program.number("--first", settings.first, "The number of the first draw", 0);
  program.file("--save", settings.save, "A folder for the small scenes' first draw and masks");
  program.some_of("--large", settings.large, "The large scenes");
  program.number("--side", settings.side, "Their side in pixels", 64, 46340);
  program.number("--runs", settings.runs, "Timed runs of each");
  return program.run(argc, argv, [&] {
    for (const std::string& part : parts)
      (part == "small" ? small_scenes : part == "noise" ? false_alarms : large_scenes)(settings);
  });
}
