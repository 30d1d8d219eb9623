// Models as text.
#include <functional>

#include "base/misuse.hpp"
#include "models/archs.hpp"
#include "models/models.hpp"

namespace plait::starpu {
namespace {

using Visit = std::function<void(int comb, unsigned impl, const History& history)>;

void for_each_history(starpu_perfmodel& model, const Visit& visit) {
  _starpu_perfmodel_state& state = loaded(model);
  const std::lock_guard lock(state.mutex);
  for (auto& [key, history] : state.histories) {
    history.fit();
    if (history.list != nullptr) visit(key.first, key.second, history);
  }
}

std::string name_of(int comb, unsigned impl) {
  return arch_name(*starpu_perfmodel_arch_comb_fetch(comb), impl);
}

void print_table(FILE* output, const History& history, const uint32_t* footprint) {
  const auto& fit = history.regression;
  if (fit.valid != 0) fprintf(output, "\ttime = %e * size ^ %e\n", fit.alpha, fit.beta);
  if (fit.nl_valid != 0) fprintf(output, "\ttime = %e * size ^ %e + %e\n", fit.a, fit.b, fit.c);
  for (unsigned i = 0; fit.multi_valid != 0 && i < fit.ncoeff; ++i)
    fprintf(output, "\tcoefficient %u = %e\n", i, fit.coeff[i]);
  fprintf(output, "# footprint\tbytes\tflops\t\tmicroseconds\tspread\t\truns\n");
  for_each_entry(history, [&](const History::Entry& entry) {
    if (footprint != nullptr && *footprint != entry.footprint) return;
    fprintf(output, "%08x\t%zu\t%e\t%e\t%e\t%u\n", entry.footprint, entry.size, entry.flops,
            entry.mean, entry.deviation, entry.nsample);
  });
}

void print(FILE* output, int comb, unsigned impl, const History& history, const char* parameter,
           const uint32_t* footprint) {
  if (parameter == nullptr) {
    fprintf(output, "# runs on %s\n", name_of(comb, impl).c_str());
    return print_table(output, history, footprint);
  }
  const auto& fit = history.regression;
  const std::map<std::string_view, double> fitted{
      {"alpha", fit.alpha}, {"beta", fit.beta}, {"a", fit.a}, {"b", fit.b}, {"c", fit.c}};
  const std::string_view name = parameter;
  if (fitted.contains(name)) {
    fprintf(output, "%e\n", fitted.at(name));
    return;
  }
  if (name != "mean" && name != "stddev")
    misuse("starpu_perfmodel_print", "there is no parameter '" + std::string(name) + "'");
  for_each_entry(history, [&](const History::Entry& entry) {
    if (footprint == nullptr || *footprint == entry.footprint)
      fprintf(output, "%e\n", name == "mean" ? entry.mean : entry.deviation);
  });
}

std::string escaped(const char* text) {
  std::string result;
  for (const char c : std::string_view(text != nullptr ? text : ""))
    result += c == '<' || c == '&' || c == '"' ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  return result;
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_perfmodel_print(starpu_perfmodel* model, starpu_perfmodel_arch* arch, unsigned nimpl,
                            char* parameter, uint32_t* footprint, FILE* output) {
  for_each_history(*model, [&](int comb, unsigned impl, const History& history) {
    if (impl == nimpl && (arch == nullptr || comb == comb_of(*arch)))
      print(output, comb, impl, history, parameter, footprint);
  });
}

int starpu_perfmodel_print_all(starpu_perfmodel* model, char* arch, char* parameter,
                               uint32_t* footprint, FILE* output) {
  bool found = arch == nullptr;
  for_each_history(*model, [&](int comb, unsigned impl, const History& history) {
    if (arch != nullptr && !name_of(comb, impl).starts_with(arch)) return;
    print(output, comb, impl, history, parameter, footprint);
    found = true;
  });
  return found ? 0 : -1;
}

int starpu_perfmodel_print_estimations(starpu_perfmodel* model, uint32_t footprint, FILE* output) {
  for (unsigned id = 0; id < starpu_worker_get_count(); ++id) {
    starpu_perfmodel_arch* arch = starpu_worker_get_perf_archtype(static_cast<int>(id), 0);
    fprintf(output, "%s%e", id == 0 ? "" : " ",
            starpu_perfmodel_history_based_expected_perf(model, arch, footprint));
  }
  return 0;
}

int starpu_perfmodel_list_combs(FILE* output, starpu_perfmodel* model) {
  for_each_history(*model, [&](int comb, unsigned impl, const History&) {
    fprintf(output, "Combination %d: %s\n", comb, name_of(comb, impl).c_str());
  });
  return 0;
}

void starpu_perfmodel_dump_xml(FILE* output, starpu_perfmodel* model) {
  fprintf(output, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<perfmodel symbol=\"%s\">\n",
          escaped(model->symbol).c_str());
  for_each_history(*model, [&](int comb, unsigned impl, const History& history) {
    const auto& fit = history.regression;
    fprintf(output, "  <implementation name=\"%s\">\n", name_of(comb, impl).c_str());
    if (fit.valid != 0)
      fprintf(output, "    <l_regression alpha=\"%e\" beta=\"%e\"/>\n", fit.alpha, fit.beta);
    if (fit.nl_valid != 0)
      fprintf(output, "    <nl_regression a=\"%e\" b=\"%e\" c=\"%e\"/>\n", fit.a, fit.b, fit.c);
    for (unsigned i = 0; fit.multi_valid != 0 && i < fit.ncoeff; ++i)
      fprintf(output, "    <coefficient value=\"%e\"/>\n", fit.coeff[i]);
    for_each_entry(history, [&](const History::Entry& entry) {
      fprintf(output,
              "    <entry footprint=\"%08x\" size=\"%zu\" mean=\"%e\" deviation=\"%e\" "
              "nsample=\"%u\"/>\n",
              entry.footprint, entry.size, entry.mean, entry.deviation, entry.nsample);
    });
    fprintf(output, "  </implementation>\n");
  });
  fprintf(output, "</perfmodel>\n");
}
