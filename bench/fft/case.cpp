#include "bench/fft/case.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <regex>

namespace weir::bench {
namespace {

constexpr std::array<std::string_view, 6> operation_names{"c2c", "ic2c", "r2c",
                                                          "c2r", "dct2", "conv"};
constexpr double most_points = 1 << 30;

/// The kind of the innermost dimension, or of any other.
fft::Kind kind_of(Operation operation, bool is_innermost) {
  switch (operation) {
  case Operation::Backward:
    return fft::Kind::Backward;
  case Operation::RealForward:
    return is_innermost ? fft::Kind::RealForward : fft::Kind::Forward;
  case Operation::RealBackward:
    return is_innermost ? fft::Kind::RealBackward : fft::Kind::Backward;
  case Operation::Cosine:
    return fft::Kind::Dct2;
  default:
    return fft::Kind::Forward;
  }
}

std::int64_t input_reals_of(fft::Kind kind, std::int64_t length) {
  return input_length(kind, length) * (reads_reals(kind) ? 1 : 2);
}

std::int64_t output_reals_of(fft::Kind kind, std::int64_t length) {
  return output_length(kind, length) * (writes_reals(kind) ? 1 : 2);
}

std::int64_t row_count(const Case& tested) {
  return tested.batch * tested.points() / tested.lengths.back();
}

} // namespace

std::int64_t Case::points() const {
  return std::reduce(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies{});
}

std::size_t Case::input_reals() const {
  return row_count(*this) * input_reals_of(kind_of(operation, true), lengths.back());
}

std::size_t Case::output_reals() const {
  return row_count(*this) * output_reals_of(kind_of(operation, true), lengths.back());
}

double Case::gflop() const {
  const double transforms = operation == Operation::Convolution ? 2
                            : operation <= Operation::Backward  ? 1
                                                                : 0.5;
  return 5e-9 * transforms * static_cast<double>(batch * points()) * std::log2(points());
}

std::string_view name_of(Operation operation) {
  return operation_names.at(static_cast<std::size_t>(operation));
}

std::string_view short_name(ir::Type precision) {
  return precision == ir::Type::Float32 ? "f32" : "f64";
}

std::string name_of(const Case& tested) {
  return fmt::format("{}:{}{}:{}", name_of(tested.operation), fmt::join(tested.lengths, ","),
                     tested.batch > 1 ? fmt::format("x{}", tested.batch) : "",
                     short_name(tested.precision));
}

Lengths parse_lengths(const std::string& text) {
  const std::string length = R"(([1-9]\d{0,9})(?:\^(\d\d?))?)";
  if (!std::regex_match(text, std::regex(fmt::format("{0}(,{0})*", length)))) {
    throw ir::InputError(fmt::format("'{}' is not a size such as 1024, 2^20 or 128,128", text));
  }
  Lengths lengths;
  double points = 1;
  const std::regex one(length);
  for (std::sregex_iterator it(text.begin(), text.end(), one); it != std::sregex_iterator(); ++it) {
    const double value =
        std::pow(std::stod(it->str(1)), (*it)[2].matched ? std::stod(it->str(2)) : 1);
    points *= value;
    if (points > most_points) {
      throw ir::InputError(fmt::format("the size {} has more than 2^30 points", text));
    }
    lengths.push_back(std::llround(value));
  }
  return lengths;
}

std::vector<Case> parse_cases(const std::string& name) {
  const std::regex form(fmt::format(R"(({}):([^x:]+)(?:x([1-9]\d{{0,8}}))?(?::(f32|f64))?)",
                                    fmt::join(operation_names, "|")));
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) {
    throw ir::InputError(
        fmt::format("'{}' is neither a group nor a case such as c2c:1024x8:f64", name));
  }
  const auto operation = static_cast<Operation>(std::ranges::find(operation_names, parts.str(1)) -
                                                operation_names.begin());
  const Lengths lengths = parse_lengths(parts[2]);
  if (operation == Operation::Convolution && lengths.size() > 1) {
    throw ir::InputError(fmt::format("the convolution '{}' has more than one dimension", name));
  }
  std::vector<Case> cases;
  for (const ir::Type precision : {ir::Type::Float64, ir::Type::Float32}) {
    if (!parts[4].matched || parts.str(4) == short_name(precision)) {
      cases.push_back({operation, lengths, parts[3].matched ? std::stoll(parts[3]) : 1, precision});
    }
  }
  return cases;
}

fft::Problem problem_of(const Case& tested) {
  const fft::Kind row = kind_of(tested.operation, true);
  const std::int64_t length = tested.lengths.back();
  fft::Problem problem{.precision = tested.precision};
  problem.dimensions.push_back({length, reads_reals(row) ? 1 : 2, writes_reals(row) ? 1 : 2, row});
  fft::Dimension next{1, input_reals_of(row, length), output_reals_of(row, length)};
  const auto add_outside = [&](std::int64_t extent, std::optional<fft::Kind> kind) {
    problem.dimensions.insert(problem.dimensions.begin(),
                              {extent, next.input_stride, next.output_stride, kind});
    next.input_stride *= extent;
    next.output_stride *= extent;
  };
  std::for_each(tested.lengths.rbegin() + 1, tested.lengths.rend(), [&](std::int64_t extent) {
    add_outside(extent, kind_of(tested.operation, false));
  });
  if (tested.batch > 1) {
    add_outside(tested.batch, std::nullopt);
  }
  return problem;
}

} // namespace weir::bench
