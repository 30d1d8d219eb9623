#include "snake/command/request.hpp"

#include <cstdint>
#include <stdexcept>
#include <utility>

#include "cli/parse.hpp"
#include "cli/text.hpp"
#include "common/options.hpp"
#include "snake/command/plan.hpp"
#include "snake/command/start.hpp"

namespace plait::snake {
namespace {

constexpr Model all_models[] = {Model::gaussian, Model::shared_variance, Model::gamma,
                                Model::poisson};

/// The options that a `Request` holds in another form.
struct Given {
  std::string init;
  std::string model = "auto";
  std::size_t page = 1;
  std::string device;
};

cli::Option json_option(std::string& into) {
  auto option = cli::file("--json", into, "Write areas, statistics, model and times as JSON");
  option.is_operand = looks_like_image;
  return option;
}

cli::Option objects_option(Options& into) {
  const auto take = [&](const std::string& text) {
    const auto most = text == "all" ? Options::all : cli::number_in<std::size_t>(text).value_or(0);
    if (most == 0) cli::refuse("--objects", "a number from 1 or all", text);
    into.objects = most;
    into.holes = true;
  };
  cli::Option option("--objects", cli::Takes::text, "N|all",
                     "Find up to N objects, and their holes (default: one, without holes)", take);
  option.choices = {"all"};
  return option;
}

cli::Option init_option(std::string& into) {
  auto option = cli::file("--init", into,
                          "Start from a box LEFT,TOP,RIGHT,BOTTOM, X,Y pairs or a GeoJSON file");
  option.placeholder = "START";
  return option;
}

cli::Option model_option(std::string& into) {
  cli::Words models{into};
  for (const Model each : all_models) models.emplace_back(name(each));
  return cli::choice("--model", "NAME", into, std::move(models), "The noise");
}

cli::Option ignore_option(std::optional<double>& into) {
  return {"--ignore", cli::Takes::text, "VALUE",
          "Ignore the pixels of this value, such as a margin of 0", [&](const std::string& text) {
            into = cli::number_in<double>(text);
            if (!into) cli::refuse("--ignore", "a number", text);
          }};
}

cli::Command describe_command(Request& into, Given& given) {
  Outputs& outputs = into.outputs;
  return {
      .name = "plait-snake",
      .summary = "Outline objects in noisy images by the statistics of their pixels",
      .operands = "IMAGE...",
      .options = {cli::file("--mask", outputs.mask, "Write an 8-bit PNG with 255 for the objects"),
                  cli::file("--polygon", outputs.polygon, "Write the outlines as GeoJSON"),
                  cli::file("--overlay", outputs.overlay,
                            "Write a PNG with the outlines on the image"),
                  json_option(outputs.json), objects_option(into.options),
                  cli::flag("--invert", into.options.invert, "Swap objects and background"),
                  ignore_option(into.ignore), init_option(given.init), model_option(given.model),
                  cli::number("--page", given.page, "The page of a TIFF file", 1, INT32_MAX),
                  tool::device_option(given.device, {"cuda"})},
      .notes =
          {"IMAGE is a PNG, TIFF, JPEG, PGM or PPM file of up to 1,000 megapixels; - is "
           "standard input. The FILE - is standard output. Coordinates are pixels from the top "
           "left corner.",
           "The model shared is Gaussian with one variance, and gamma is speckle. N of "
           "--objects counts before --invert, and inverted rings may meet on the image's frame.",
           "For several images, give each output as a folder/ or as a pattern, in which {name} "
           "is the image's name without its extension and {dir} is its folder."},
      .examples = {{"plait-snake scene.png --mask mask.png --overlay look.png",
                    "Outline one object"},
                   {"plait-snake */*.tif --objects all --polygon '{dir}/{name}.geojson'",
                    "Outline all objects in many images"}},
      .environment = {tool::workers_variable()},
      .statuses = {{"0", "Success, also if no object was found"},
                   {"1",
                    "A wrong option, an absent device, a failed write, or an image that could not "
                    "be read. The other images are still done"}},
  };
}

}  // namespace

std::optional<Request> parse_request(int argc, char** argv) {
  Request request;
  Given given;
  const auto images = cli::parse(describe_command(request, given), argc, argv);
  if (!images) return {};
  if (images->empty()) throw std::runtime_error("name an image; --help shows how");

  request.images = *images;
  request.page = static_cast<unsigned>(given.page - 1);
  Options& options = request.options;
  for (const Model each : all_models)
    if (given.model == name(each)) options.model = each;
  if (given.device != "auto") options.device = given.device == "cpu" ? Device::cpu : Device::cuda;
  if (auto ring = given.init.empty() ? std::nullopt : parse_start(given.init))
    options.init = std::move(*ring);
  else
    request.init_file = given.init;
  return request;
}

}  // namespace plait::snake
