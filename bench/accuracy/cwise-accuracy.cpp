//===- cwise-accuracy.cpp - The worst error of each transcendental op -----===//

#include "Accuracy.h"
#include "cwise/Tools/Command/Command.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ThreadPool.h"

using namespace accuracy;
using namespace llvm;
using mlir::cwise::makeError;

namespace {
struct Options {
  cl::OptionCategory ours{"Options"};
  cl::list<std::string> functions{cl::Positional, cl::cat(ours),
                                  cl::desc("[op...]")};
  cl::list<std::string> types{
      "types", cl::CommaSeparated, cl::cat(ours),
      cl::desc("Among f8E4M3FN, f8E5M2, f16, bf16, f32 and f64")};
  cl::opt<std::string> arch{
      "arch", cl::cat(ours),
      cl::desc("Compile for this CPU, such as x86-64-v3")};
  cl::opt<unsigned> samples{"samples", cl::init(1 << 23), cl::cat(ours),
                            cl::desc("Arguments to draw for each op and type")};
  cl::opt<bool> quick{"quick", cl::cat(ours),
                      cl::desc("Only draw samples, even for unary f32")};
  cl::opt<bool> where{"where", cl::cat(ours),
                      cl::desc("Show the arguments of each worst error")};
};
} // namespace

/// The entries that have these names, or all if none is given.
template <typename Entry>
static Expected<std::vector<const Entry *>>
choose(ArrayRef<Entry> all, ArrayRef<std::string> names, StringRef kind) {
  for (const std::string &name : names)
    if (none_of(all, [&](const Entry &entry) { return entry.name == name; }))
      return makeError("'{0}' is not a {1}", name, kind);
  std::vector<const Entry *> chosen;
  for (const Entry &entry : all)
    if (names.empty() || is_contained(names, entry.name))
      chosen.push_back(&entry);
  return chosen;
}

static Judge measure(const Kernel &kernel, const Function &function,
                     const Format &format, const Options &options) {
  Judge judge(function, format);
  checkSamples(kernel, judge, options.samples);
  if (!options.quick && !function.isBinary && format.name == "f32")
    checkEveryFloat(kernel, judge);
  return judge;
}

static std::string locate(const Judge &judge) {
  std::string text;
  raw_string_ostream stream(text);
  stream << format("%a", judge.worstX);
  if (judge.function.isBinary)
    stream << format(", %a", judge.worstY);
  return text;
}

/// Prints a Markdown table, a row as soon as it is known.
static Error tabulate(const Options &options) {
  auto functions =
      choose(getFunctions(), options.functions, "transcendental op");
  if (!functions)
    return functions.takeError();
  auto formats = choose(getFormats(), options.types, "float type");
  if (!formats)
    return formats.takeError();

  std::string rule = "| --- |";
  outs() << "| Op |";
  for (const Format *format : *formats) {
    outs() << " `" << format->name << "` |";
    rule += " --: |";
  }
  outs() << "\n" << rule << "\n";

  // Each cell is a task of its own, so that all cores work.
  DefaultThreadPool pool;
  std::vector<std::shared_future<Judge>> cells;
  for (const Function *function : *functions)
    for (const Format *format : *formats) {
      Expected<Kernel> kernel =
          Kernel::compile(*function, *format, options.arch);
      if (!kernel)
        return kernel.takeError();
      cells.push_back(pool.async([=, kernel = *kernel, &options] {
        return measure(kernel, *function, *format, options);
      }));
    }

  Error failures = Error::success();
  auto cell = cells.begin();
  for (const Function *function : *functions) {
    outs().flush();
    std::string row = formatv("| `{0}` |", function->name);
    for (const Format *format : *formats) {
      const Judge &judge = (cell++)->get();
      row += formatv(" {0:F2}{1} |", judge.worst,
                     options.where ? " at " + locate(judge) : "");
      if (!judge.isWithinBound())
        failures = joinErrors(
            std::move(failures),
            makeError("{0}({1}) in {2} is off by {3:F2} ULP, more than {4:F0}",
                      function->name, locate(judge), format->name, judge.worst,
                      format->bound));
    }
    outs() << row << "\n";
  }
  return failures;
}

int main(int argc, char **argv) {
  InitLLVM initialized(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.ours);
  if (Error error = mlir::cwise::parseCommandLine(
          argc, argv, "Measures the errors of the CPU's math, in ULP\n"))
    return mlir::cwise::conclude(std::move(error));
  cwiseSetThreads(1);
  return mlir::cwise::conclude(tabulate(options));
}
