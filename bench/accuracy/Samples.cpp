//===- Samples.cpp - Seeded arguments, dense where functions are hard -----===//

#include "Accuracy.h"

#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

using namespace accuracy;

using Pair = std::array<double, 2>;

namespace {
class Sampler {
public:
  explicit Sampler(const Format &format) : format(format) {
    double least =
        std::ldexp(1, format.getMinExponent() - format.getDigits() + 1);
    double normal = std::ldexp(1, format.getMinExponent());
    double most = format.decode(format.encode(HUGE_VAL) - 1);
    logLimits = {std::log(least), std::log(normal), std::log(most)};
    // Where a function, its square or its exponential leaves the type's range.
    for (double limit : {least, normal, most}) {
      double logarithm = std::abs(std::log(limit));
      landmarks.insert(landmarks.end(),
                       {limit, std::sqrt(limit), logarithm,
                        std::sqrt(logarithm), logarithm + std::numbers::ln2});
    }
    landmarks.insert(landmarks.end(), {0, 0.5, 1, 2, 3, HUGE_VAL, NAN});
  }

  std::vector<Pair> getLandmarkPairs() const {
    std::vector<Pair> pairs;
    for (double x : landmarks)
      for (double y : landmarks)
        pairs.insert(pairs.end(), {{x, y}, {-x, y}, {x, -y}, {-x, -y}});
    return pairs;
  }

  double drawFirst() {
    switch (choose(8)) {
    case 0:
      return format.decode(random());
    case 1:
      return scatter(-60, 40);
    case 2:
      return scatter(-6, 10);
    case 3:
      return uniform(-1, 1);
    case 4:
      return uniform(-1, 1) * std::exp2(choose(11));
    case 5:
      return near(landmarks[choose(landmarks.size())] * sign());
    case 6:
      return near(std::round(scatter(0, 40)) * std::numbers::pi / 4);
    default:
      // Poles, zeros, and the ends of a table's pieces.
      return near(std::round(scatter(0, 12)) / 16);
    }
  }

  double drawSecond(double x) {
    double logarithm = std::log(std::abs(x));
    switch (choose(8)) {
    case 0:
      return drawFirst();
    case 1:
      return x * scatter(-3, 3);
    case 2:
      return x + scatter(-10, 6);
    case 3:
      return std::round(scatter(0, 8)) / 2;
    case 4:
      return scatter(-4, 8);
    case 5:
      // Powers across the whole range, and at its ends.
      return uniform(logLimits.front(), logLimits.back()) / logarithm;
    case 6:
      return near(logLimits[choose(logLimits.size())] / logarithm);
    default:
      // Exponentials whose sum is close to 1.
      return near(std::log(-std::expm1(-std::abs(x))));
    }
  }

private:
  size_t choose(size_t count) { return random() % count; }
  double sign() { return choose(2) ? 1 : -1; }
  double uniform(double low, double high) {
    auto fraction = std::ldexp(static_cast<long double>(random()), -64);
    return double(low + (high - low) * fraction);
  }
  /// Either sign, and evenly among the binades from 2^low to 2^high.
  double scatter(int low, int high) {
    return sign() * std::ldexp(uniform(1, 2), low + int(choose(high - low)));
  }
  /// From no ULP to a few percent away.
  double near(double x) {
    return std::fma(x, scatter(-format.getDigits() - 3, -3), x);
  }

  const Format &format;
  std::vector<double> landmarks;
  std::array<double, 3> logLimits{};
  /// The default seed, so that every run sees the same arguments.
  std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed)
};
} // namespace

/// Rounds the arguments to the format first.
static void check(const Kernel &kernel, Judge &judge,
                  llvm::ArrayRef<Pair> pairs) {
  const Format &format = judge.format;
  size_t bytes = format.getBits() / 8;
  std::vector<char> x(pairs.size() * bytes), y(x), results(x);
  auto store = [&](std::vector<char> &array, size_t index, double value) {
    uint64_t bits = format.encode(value);
    std::memcpy(&array[index * bytes], &bits, bytes);
  };
  auto load = [&](const std::vector<char> &array, size_t index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &array[index * bytes], bytes);
    return format.decode(bits);
  };
  for (size_t index = 0; index < pairs.size(); ++index) {
    store(x, index, pairs[index][0]);
    store(y, index, pairs[index][1]);
  }
  kernel.run(x.data(), y.data(), results.data(), std::ssize(pairs));
  for (size_t index = 0; index < pairs.size(); ++index)
    judge.examine(load(x, index), load(y, index), load(results, index));
}

void accuracy::checkSamples(const Kernel &kernel, Judge &judge, int64_t count) {
  constexpr int64_t kBatch = 1 << 16;
  const Format &format = judge.format;
  std::vector<Pair> pairs;
  unsigned width = format.getBits();
  if (unsigned all = (judge.function.isBinary ? 2 : 1) * width; all <= 16) {
    for (uint64_t bits = 0; bits >> all == 0; ++bits)
      pairs.push_back({format.decode(bits), format.decode(bits >> width)});
    return check(kernel, judge, pairs);
  }

  Sampler sampler(format);
  check(kernel, judge, sampler.getLandmarkPairs());
  for (; count > 0; count -= kBatch) {
    pairs.resize(std::min(count, kBatch));
    for (auto &[x, y] : pairs) {
      x = format.decode(format.encode(sampler.drawFirst()));
      y = judge.function.isBinary ? sampler.drawSecond(x) : 0;
    }
    check(kernel, judge, pairs);
  }
}
