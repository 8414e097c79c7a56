//===- Runner.cpp - What cwise-run does -----------------------------------===//

#include "cwise/Tools/Runner/Runner.h"
#include "Array.h"
#include "cwise/Engine/Engine.h"
#include "mlir/IR/TypeUtilities.h"

#include <chrono>

using namespace mlir;
using namespace mlir::cwise;

static Error requireRunnable(const CompileOptions &options) {
  Expected<CpuArch> machine = CpuArch::getThisMachine();
  if (!machine)
    return machine.takeError();
  Expected<CpuArch> wanted =
      getBackend(options.target).chooseHostArch(options.getArchRequest());
  if (!wanted)
    return wanted.takeError();
  auto getFamily = [](StringRef triple) { return triple.split('-').first; };
  if (getFamily(wanted->triple) != getFamily(machine->triple) ||
      wanted->vectorBytes > machine->vectorBytes)
    return makeError("this machine cannot run code for {0}; use cwise-compile",
                     options.arch);
  return Error::success();
}

static void printExplanation(void *, const char *text) { llvm::outs() << text; }

namespace {

class Runner {
public:
  explicit Runner(const RunOptions &options) : options(options) {}

  Error run() {
    CompileOptions how = options.program.getCompileOptions();
    cwiseSetThreads(options.threads);

    if (!options.printAssembly)
      if (Error error = requireRunnable(how))
        return error;
    if (Error error = prepare())
      return error;
    // The program's own name could be that of a function that its code calls.
    constexpr StringLiteral kEntry = "cwise.entry";
    renameEntry(function, kEntry);
    FunctionType signature = function.getFunctionType();
    FailureOr<SmallString<0>> code = timed([&] {
      return compile(*module, how,
                     options.printAssembly ? Format::Assembly : Format::Object);
    });
    if (failed(code))
      return diagnosed();
    if (options.printAssembly) {
      llvm::outs() << *code;
      return Error::success();
    }
    Expected<LoadedProgram> program =
        timed([&] { return LoadedProgram::load(*code, kEntry); });
    if (!program)
      return program.takeError();

    if (Error error = execute(program->getEntry(), signature))
      return error;
    if (options.repeat > 0)
      if (Error error = report(program->getEntry(), signature))
        return error;
    return writeResults();
  }

private:
  /// Counts `step` towards the compile time.
  template <typename Step>
  std::invoke_result_t<Step> timed(const Step &step) {
    auto start = std::chrono::steady_clock::now();
    auto result = step();
    compileTime += std::chrono::steady_clock::now() - start;
    return result;
  }

  /// Reads the inputs that `function` takes and that are not yet read, and
  /// makes it the entry for their ranks.
  Error specialize() {
    for (size_t index = inputs.size();
         index <
         std::min<size_t>(function.getNumArguments(), options.inputs.size());
         ++index) {
      StringRef text = options.inputs[index];
      Expected<Array> input =
          readInput(text, function.getArgumentTypes()[index], random);
      if (!input)
        return describeFailure("input", index, text, input.takeError());
      inputs.push_back(std::move(*input));
    }
    auto ranks = llvm::map_to_vector(
        inputs, [](const Array &a) { return a.getType().getRank(); });
    return setFunction(timed([&] { return isolateEntry(function, ranks); }));
  }

  Error setFunction(FailureOr<func::FuncOp> next) {
    if (failed(next))
      return diagnosed();
    function = *next;
    return Error::success();
  }

  static Error describeFailure(StringRef role, size_t index, StringRef text,
                               Error cause) {
    constexpr size_t kMaxQuoted = 200;
    return makeError("{0} {1} ('{2}{3}'): {4}", role, index,
                     text.take_front(kMaxQuoted),
                     text.size() > kMaxQuoted ? "..." : "",
                     llvm::toString(std::move(cause)));
  }

  Error prepare() {
    if (Error error = timed([&] {
                        return workspace.parse(options.program);
                      }).moveInto(module))
      return error;
    if (Error error = setFunction(findEntry(*module, options.program.entry)))
      return error;
    if (options.program.vjp) {
      if (Error error = specialize())
        return error;
      if (Error error =
              setFunction(timed([&] { return differentiate(function); })))
        return error;
    }

    if (options.inputs.size() != function.getNumArguments() &&
        !options.printAssembly)
      return makeError(
          "@{0} takes {1} argument(s), but --input is given {2} time(s)",
          function.getName(), function.getNumArguments(),
          options.inputs.size());
    if (options.outputs.size() > function.getNumResults())
      return makeError(
          "@{0} has {1} result(s), but --output is given {2} time(s)",
          function.getName(), function.getNumResults(), options.outputs.size());
    if (!options.expected.empty() &&
        options.expected.size() != function.getNumResults())
      return makeError(
          "@{0} has {1} result(s), but --expect is given {2} time(s)",
          function.getName(), function.getNumResults(),
          options.expected.size());
    return specialize();
  }

  Error execute(CwiseEntry entry, FunctionType signature) {
    Invocation query(inputs, {});
    std::vector<std::array<int64_t, CWISE_MAX_RANK>> shapes(
        signature.getNumResults());
    for (auto &shape : shapes)
      query.buffers.emplace_back().shape = shape.data();
    CwiseCall call = query.getCall();
    if (Error error = check(cwiseQueryResults(entry, &call)))
      return error;

    for (auto [tensor, type] :
         llvm::zip(query.buffers, signature.getResults())) {
      Expected<Array> result = Array::allocate(RankedTensorType::get(
          ArrayRef(tensor.shape, tensor.rank), getElementTypeOrSelf(type)));
      if (!result)
        return result.takeError();
      results.push_back(std::move(*result));
    }
    Invocation invocation(inputs, results);
    call = invocation.getCall();
    cwiseExplainLaunches(options.explain ? printExplanation : nullptr, nullptr);
    CwiseStatus status = cwiseRun(entry, &call);
    cwiseExplainLaunches(nullptr, nullptr);
    return check(status);
  }

  Error report(CwiseEntry entry, FunctionType signature) {
    Expected<double> median =
        measure(entry, getBackend(options.program.target).getDeviceApi(),
                signature, inputs, results, options.repeat);
    if (!median)
      return median.takeError();
    size_t bytes = 0;
    for (const Array &array : llvm::concat<Array>(inputs, results))
      bytes += array.getBytes().size();
    llvm::outs() << llvm::format(
        "compile %.1f ms, median of %d runs %.5g ms, %.4g GB/s\n",
        compileTime.count(), options.repeat, *median,
        double(bytes) / *median / 1e6);
    return Error::success();
  }

  Error writeResults() {
    for (auto [index, text] : llvm::enumerate(options.expected)) {
      Expected<Array> expected =
          readInput(text, results[index].getType(), random);
      if (!expected)
        return describeFailure("expected result", index, text,
                               expected.takeError());
      if (Error error = compare(results[index], *expected))
        return describeFailure("expected result", index, text,
                               std::move(error));
    }
    SmallVector<OutputFile> files;
    for (auto [path, result] : llvm::zip(options.outputs, results))
      files.push_back(
          {path, [&](raw_ostream &stream) { writeNpy(stream, result); }});
    if (Error error = saveAll(files))
      return error;
    for (const Array &result :
         llvm::drop_begin(results, options.outputs.size()))
      print(llvm::outs(), result);
    return Error::success();
  }

  const RunOptions &options;
  Workspace workspace;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  std::vector<Array> inputs, results;
  /// The default seed, so that every run sees the same arrays.
  std::mt19937_64 random;
  std::chrono::duration<double, std::milli> compileTime{};
};

} // namespace

Error cwise::run(const RunOptions &options) { return Runner(options).run(); }

Error cwise::printDevices(cwrt::Target target) {
  Expected<std::string> text = getBackend(target).describeDevices();
  if (!text)
    return text.takeError();
  llvm::outs() << *text;
  return Error::success();
}
