#include "analysis/optimize/surrogate.h"

#include <cmath>
#include <numbers>

#include "tests/support/catch.h"

namespace headroom::test {
namespace {

using analysis::Surrogate;

// With no tuning rounds, the length scale is 0.6 of an axis and the noise variance is 0.01.
constexpr double kInitialNoise = 0.01;

// The Matérn 3/2 kernel at `distance` length scales (Rasmussen and Williams 2006, equation 4.17).
double compute_matern(double distance) {
  return (1 + std::numbers::sqrt3 * distance) * std::exp(-std::numbers::sqrt3 * distance);
}

TEST_CASE("The surrogate's correlation is the Matern kernel of the scaled Euclidean distance") {
  const Surrogate model({{11, true}, {4, false}});
  CHECK(model.compute_correlation({3, 1}, {3, 1}) == 1);
  CHECK(model.compute_correlation({0, 0}, {6, 0}) == Approx(compute_matern(1)));
  CHECK(model.compute_correlation({9, 0}, {6, 0}) == Approx(compute_matern(0.5)));
  // Any two values of an unordered axis are one length scale apart.
  CHECK(model.compute_correlation({0, 0}, {0, 1}) == Approx(compute_matern(1)));
  CHECK(model.compute_correlation({0, 0}, {0, 3}) == Approx(compute_matern(1)));
  CHECK(model.compute_correlation({0, 0}, {6, 2}) == Approx(compute_matern(std::numbers::sqrt2)));
}

TEST_CASE("The surrogate's posterior for two observations matches the closed form") {
  // The outputs 4 and 10 are 7 ± 3. The kernel matrix [[1 + n, r], [r, 1 + n]] has the eigenvectors (1, 1)
  // and
  // (-1, 1), with the eigenvalues 1 + n + r and 1 + n - r.
  Surrogate model({{11, true}});
  model.fit({{{0}, false}, {{6}, false}}, std::vector{4.0, 10.0}, 0);
  const double even = 1 + kInitialNoise + compute_matern(1), odd = 1 + kInitialNoise - compute_matern(1);
  const double signal_variance = 3 * 3 / odd;
  for (int index = 0; index <= 10; ++index) {
    CAPTURE(index);
    const double left = compute_matern(index / 6.0), right = compute_matern(std::abs(index - 6) / 6.0);
    const double explained = (std::pow(left + right, 2) / even + std::pow(right - left, 2) / odd) / 2;
    const auto prediction = model.predict(std::vector<analysis::GridPoint>{{index}}, false).front();
    CHECK(prediction.mean == Approx(7 + 3 * (right - left) / odd));
    CHECK(prediction.deviation == Approx(std::sqrt(signal_variance * (1 + kInitialNoise - explained))));
  }
}

TEST_CASE("Tuning the surrogate finds the axis that has no effect, and interpolates along the other") {
  const auto compute_output = [](int index) { return std::sin(index / 4.0); };
  std::vector<Surrogate::Input> inputs;
  std::vector<double> outputs;
  for (int index = 0; index <= 20; index += 2) {
    for (const int other : {0, 5, 10}) {
      inputs.push_back({{index, other}, false});
      outputs.push_back(compute_output(index));
    }
  }
  Surrogate model({{21, true}, {11, true}});
  model.fit(inputs, outputs, 10);
  CHECK(model.compute_correlation({0, 0}, {0, 10}) > 0.95);
  CHECK(model.compute_correlation({0, 0}, {20, 0}) < 0.8);
  // Linear interpolation has an error of up to h^2 / 8 * max|f''| = 1 / 32.
  for (int index = 1; index < 20; index += 2)
    CHECK(model.predict(std::vector<analysis::GridPoint>{{index, 3}}, false).front().mean ==
          Approx(compute_output(index)).margin(1.0 / 32));
}

}  // namespace
}  // namespace headroom::test
