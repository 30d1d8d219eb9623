#include <cstdlib>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/parse.hpp"
#include "common/output_file.hpp"
#include "common/program.hpp"
#include "trace/dot.hpp"
#include "trace/html.hpp"
#include "trace/reader.hpp"
#include "trace/report.hpp"

namespace plait::trace {
namespace {

struct Arguments {
  std::string html;  ///< Empty if it is not wanted, like `dot`.
  std::string dot;
  std::size_t top = 20;
};

cli::Command describe(Arguments& into) {
  return {
      .name = "plait-trace",
      .summary = "Say where the time of a run went",
      .operands = "FILE...",
      .options = {cli::file("--html", into.html, "Write a page with a zoomable timeline"),
                  cli::file("--dot", into.dot, "Write the task graph for Graphviz"),
                  cli::number("--top", into.top, "Kernels to list by name", 1, 1'000'000'000)},
      .notes =
          {"Any program that uses Plait writes a trace if PLAIT_TRACE names a file. The report "
           "says what limited the run, and lists the kernels, the devices, the data moved and "
           "the critical path.",
           "Several files count as one run. The FILE - is standard input, or standard output "
           "in place of the report."},
      .examples = {{"PLAIT_TRACE=run.json ./program && plait-trace run.json --html run.html",
                    "Trace a program, and get the report and the timeline"},
                   {"plait-trace run.json --dot - | dot -Tsvg >graph.svg", "Draw the task graph"}},
      .statuses = {{"0", "Success. A rank or runtime that is missing gives only a warning"},
                   {"1",
                    "A wrong option, a failed write, or a file that is foreign, cut off, damaged "
                    "or of a later version"}},
  };
}

int explain(int argc, char** argv) {
  Arguments arguments;
  const auto operands = cli::parse(describe(arguments), argc, argv);
  if (!operands) return EXIT_SUCCESS;
  if (operands->empty())
    throw std::runtime_error(
        "which trace? Run a program with PLAIT_TRACE=FILE, and give that file");
  const cli::Words& files = *operands;
  const auto& [html, dot, top] = arguments;

  if (html == "-" && dot == "-")
    throw std::runtime_error("only one output can go to standard output");
  std::vector outputs{html, dot};
  std::erase(outputs, "");
  tool::check_outputs(outputs, files);
  // Before the reading, so that a wrong name costs no time.
  std::optional<tool::OutputFile> page;
  std::optional<tool::OutputFile> graph;
  if (!html.empty()) page.emplace(html);
  if (!dot.empty()) graph.emplace(dot);

  const Trace trace = read_trace(files);
  for (const std::string& warning : trace.warnings) tool::say(warning);
  const CriticalPath path(trace);
  const std::string text = report(trace, path, top);
  if (page) write_html(trace, path, text, *page);
  if (graph) write_dot(trace, path, *graph);
  if (page) page->commit();
  if (graph) graph->commit();
  if (html != "-" && dot != "-") std::cout << text;
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace plait::trace

int main(int argc, char** argv) {
  return plait::tool::run("plait-trace", [&] { return plait::trace::explain(argc, argv); });
}
