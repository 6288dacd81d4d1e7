#include "driver/runner.hpp"
#include "ir/specialise.hpp"
#include "transforms/auto/nests/batch_shapes.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace weir::driver {
namespace {

/// A call on fewer elements is over too soon to repay a compilation.
constexpr double many_elements = 1 << 15;

/// The engines that were used last, which all the runners share. A runner keeps its own code alive.
class Specialisations {
public:
  Specialisations(ir::Program program, EngineBuilder build)
      : program_(std::move(program)), build_(std::move(build)) {}

  Engine engine_for(const ir::Substitution& values) {
    const std::scoped_lock lock(building_);
    const auto found = std::ranges::find(engines_, values, &Entry::first);
    if (found != engines_.end()) {
      engines_.splice(engines_.begin(), engines_, found);
    } else {
      engines_.emplace_front(values, build_(ir::specialise(program_, values)));
    }
    if (engines_.size() > most_engines) {
      engines_.pop_back();
    }
    return engines_.front().second;
  }

private:
  using Entry = std::pair<ir::Substitution, Engine>;
  static constexpr std::size_t most_engines = 64;

  ir::Program program_;
  EngineBuilder build_;
  std::mutex building_;
  std::list<Entry> engines_;
};

ir::Substitution named(const Signature& signature, Extents sizes) {
  ir::Substitution values;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    values.emplace(signature.sizes[i], sizes[i]);
  }
  return values;
}

double elements_of_arguments(const Signature& signature, const ir::Substitution& sizes) {
  double total = 0;
  for (const Slot& slot : signature.arguments) {
    double elements = 1;
    for (const ir::Expr& extent : slot.shape) {
      elements *= static_cast<double>(substitute(extent, sizes).as_integer().value_or(1));
    }
    total += elements;
  }
  return total;
}

/// Its sizes are fixed, but each call may bring other parameters.
class SpecialisingRunner final : public Runner {
public:
  SpecialisingRunner(std::shared_ptr<Specialisations> known, std::span<const ir::Expr> symbols,
                     const Signature& signature, Extents sizes)
      : known_(std::move(known)), signature_(&signature), sizes_(sizes.begin(), sizes.end()) {
    const std::vector<Slot>& slots = signature.arguments;
    const ir::Substitution given = named(signature, sizes);
    for (const ir::Expr& symbol : symbols) {
      ir::Expr& value = values_[symbol.name()];
      if (const auto size = given.find(symbol.name()); size != given.end()) {
        value = size->second;
      } else {
        const auto slot = std::ranges::find(slots, symbol.name(), &Slot::name);
        parameters_.push_back({&value, static_cast<std::size_t>(slot - slots.begin())});
      }
    }
  }

  void prepare(std::span<const View> arguments) override {
    if (!renew(arguments)) {
      runner_->prepare(arguments);
    }
  }

  void run(std::span<const View> arguments, std::span<const View> results, Stream stream) override {
    renew(arguments);
    runner_->run(arguments, results, stream);
  }

private:
  struct Parameter {
    ir::Expr* value; // in `values_`
    std::size_t argument;
  };

  /// Makes and prepares another runner, unless the last one serves these arguments.
  bool renew(std::span<const View> arguments) {
    for (const auto& [value, argument] : parameters_) {
      const ir::Scalar given = scalar_for(signature_->arguments[argument], arguments[argument]);
      if (given != value->value()) {
        runner_.reset();
        *value = ir::constant(given);
      }
    }
    if (runner_) {
      return false;
    }
    std::unique_ptr<Runner> runner = known_->engine_for(values_)(*signature_, sizes_);
    runner->prepare(arguments);
    runner_ = std::move(runner);
    return true;
  }

  std::shared_ptr<Specialisations> known_;
  const Signature* signature_;
  Shape sizes_;
  std::vector<Parameter> parameters_;
  ir::Substitution values_;
  std::unique_ptr<Runner> runner_;
};

} // namespace

Engine specialising_engine(ir::Program program, std::vector<ir::Expr> symbols,
                           EngineBuilder build) {
  return [known = std::make_shared<Specialisations>(std::move(program), std::move(build)),
          symbols = std::move(symbols)](const Signature& signature, Extents sizes) {
    return std::make_unique<SpecialisingRunner>(known, symbols, signature, sizes);
  };
}

ir::Substitution short_sides(const Signature& signature, Extents sizes,
                             std::span<const std::string> sides) {
  ir::Substitution values = named(signature, sizes);
  const bool is_large = elements_of_arguments(signature, values) >= many_elements;
  std::erase_if(values, [](const auto& size) {
    return size.second.as_integer() < 1 ||
           size.second.as_integer() > transforms::longest_small_side;
  });
  const auto is_short = [&](const std::string& side) { return values.contains(side); };
  const bool pays = is_large && !sides.empty() && std::ranges::all_of(sides, is_short);
  return pays ? values : ir::Substitution{};
}

Engine fixing_short_sides(Engine general, ir::Program program, std::vector<std::string> sides,
                          EngineBuilder build) {
  return [general = std::move(general), sides = std::move(sides),
          known = std::make_shared<Specialisations>(std::move(program), std::move(build))](
             const Signature& signature, Extents sizes) {
    const ir::Substitution values = short_sides(signature, sizes, sides);
    return (values.empty() ? general : known->engine_for(values))(signature, sizes);
  };
}

} // namespace weir::driver
