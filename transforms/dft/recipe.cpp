#include "transforms/dft/recipe.hpp"

#include "transforms/arguments.hpp"
#include "transforms/dft/codelet.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/numbers.hpp"
#include "transforms/dft/pipeline.hpp"

#include <bit>

namespace weir::transforms::dft {
namespace {

constexpr std::int64_t most_lanes = 16;
constexpr std::int64_t most_lines_in_a_block = 256;
constexpr std::int64_t most_vectors = 64;
/// How much longer than it need be Bluestein's convolution may get.
constexpr std::int64_t most_padding = 4;

const std::vector<std::string> detour_names{"none", "rader", "bluestein"};
const std::vector<std::string> processor_names{"cpu", "gpu"};

std::vector<Atom> tuple_of(const Radices& radices) {
  return {radices.begin(), radices.end()};
}

bool has_a_rule(std::int64_t radix) {
  return is_convolved(radix) ? radix <= longest_convolved && is_prime(radix)
                             : is_dense(radix) || radix <= longest_codelet;
}

void require_radices(const Recipe& recipe) {
  if (recipe.radices.empty()) {
    refuse("`radices` must not be empty");
  }
  const bool is_alone = recipe.columns.empty() && recipe.radices.size() == 1;
  for (const Radices* factors : {&recipe.columns, &recipe.radices}) {
    for (const std::int64_t radix : *factors) {
      if (radix < (is_alone ? 1 : 2) || !has_a_rule(radix)) {
        refuse("{} is no radix: an even one is from 2 to {}, and an odd one from 3 to {}, or a "
               "prime up to {}",
               radix, longest_codelet, longest_dense, longest_convolved);
      }
    }
  }
}

void require_lanes(const Recipe& recipe) {
  const std::int64_t most = recipe.for_gpu ? most_lines_in_a_block : most_lanes;
  if (recipe.lanes < 1 || recipe.lanes > most ||
      !std::has_single_bit(static_cast<unsigned>(recipe.lanes))) {
    refuse("`lanes` must be a power of two up to {}", most);
  }
  if (recipe.vectors < 1 || recipe.vectors > (recipe.for_gpu ? 1 : most_vectors)) {
    refuse("`vectors` must be from 1 to {}, and 1 on a GPU", most_vectors);
  }
}

int clamped(std::int64_t value) {
  return static_cast<int>(std::clamp<std::int64_t>(value, 0, INT32_MAX));
}

} // namespace

void require_fit(const Recipe& recipe, const Transform& transform) {
  require_radices(recipe);
  require_lanes(recipe);
  double length = 1; // which cannot overflow
  for (const Radices* factors : {&recipe.columns, &recipe.radices}) {
    for (const std::int64_t radix : *factors) {
      length *= static_cast<double>(radix);
    }
  }
  const std::int64_t n = complex_length(transform);
  const auto require_length = [&](std::int64_t least, std::int64_t most) {
    if (length < static_cast<double>(least) || length > static_cast<double>(most)) {
      refuse("its factors multiply to {}, but this transform needs {}", length,
             least == most ? std::to_string(least) : fmt::format("from {} to {}", least, most));
    }
  };
  if (recipe.detour == Detour::Bluestein) {
    require_length(2 * n - 1, most_padding * 2 * n);
  } else if (recipe.detour == Detour::None) {
    require_length(n, n);
  } else if (n > 2 && is_prime(n)) {
    require_length(n - 1, n - 1);
  } else {
    refuse("Rader's rule needs an odd prime, but the complex transform has length {}", n);
  }
}

Call to_call(const Value& subject, const Recipe& recipe) {
  Call call{"Dft", {subject}};
  const auto add = [&](bool is_wanted, std::string keyword, Value value) {
    if (is_wanted) {
      call.keywords.emplace_back(std::move(keyword), std::move(value));
    }
  };
  add(recipe.detour != Detour::None, "by", detour_names[static_cast<std::size_t>(recipe.detour)]);
  add(!recipe.columns.empty(), "columns", tuple_of(recipe.columns));
  add(true, "radices", tuple_of(recipe.radices));
  add(true, "lanes", recipe.lanes);
  add(recipe.vectors != 1, "vectors", recipe.vectors);
  add(recipe.is_serial, "threads", 1);
  add(recipe.for_gpu, "on", processor_names[1]);
  return call;
}

Recipe recipe_of(const Call& call) {
  const Arguments given(call, {"container"},
                        {"radices", "columns", "by", "lanes", "vectors", "threads", "on"});
  if (given.has("threads") && given.integer("threads") != 1) {
    refuse("`threads` can only be 1; without it, the transform takes as many as there are");
  }
  return {
      .detour = static_cast<Detour>(given.has("by") ? given.choice("by", detour_names) : 0),
      .columns = given.has("columns") ? given.integers("columns") : Radices{},
      .radices = given.integers("radices"),
      .lanes = given.has("lanes") ? clamped(given.integer("lanes")) : 1,
      .vectors = given.has("vectors") ? clamped(given.integer("vectors")) : 1,
      .for_gpu = given.has("on") && given.choice("on", processor_names) == 1,
      .is_serial = given.has("threads"),
  };
}

} // namespace weir::transforms::dft
