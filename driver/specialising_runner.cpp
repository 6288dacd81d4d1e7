#include "driver/runner.hpp"
#include "ir/specialise.hpp"

#include <algorithm>
#include <mutex>

namespace weir::driver {
namespace {

using Values = std::vector<ir::Expr>;

/// The engines that have been built so far, which all the runners share.
class Specialisations {
public:
  Specialisations(ir::Program program, std::vector<ir::Expr> symbols, EngineBuilder build)
      : program_(std::move(program)), symbols_(std::move(symbols)), build_(std::move(build)) {}

  const std::vector<ir::Expr>& symbols() const { return symbols_; }

  const Engine& engine_for(const Values& values) {
    const std::scoped_lock lock(building_);
    if (const auto found = engines_.find(values); found != engines_.end()) {
      return found->second;
    }
    ir::Substitution fixed;
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      fixed.emplace(symbols_[i].name(), values[i]);
    }
    return engines_.emplace(values, build_(ir::specialise(program_, fixed))).first->second;
  }

private:
  ir::Program program_;
  std::vector<ir::Expr> symbols_;
  EngineBuilder build_;
  std::mutex building_;
  std::map<Values, Engine> engines_;
};

/// Its sizes are fixed, but each call may bring other parameters.
class SpecialisingRunner final : public Runner {
public:
  SpecialisingRunner(std::shared_ptr<Specialisations> known, const Signature& signature,
                     Extents sizes)
      : known_(std::move(known)), signature_(&signature), sizes_(sizes.begin(), sizes.end()) {
    const std::vector<Slot>& slots = signature.arguments;
    for (const ir::Expr& symbol : known_->symbols()) {
      const auto size = std::ranges::find(signature.sizes, symbol.name());
      if (size != signature.sizes.end()) {
        values_.emplace_back(sizes[size - signature.sizes.begin()]);
        continue;
      }
      parameters_.push_back(
          {values_.size(),
           static_cast<std::size_t>(std::ranges::find(slots, symbol.name(), &Slot::name) -
                                    slots.begin())});
      values_.emplace_back();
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
    std::size_t value;
    std::size_t argument;
  };

  /// Makes and prepares another runner, unless the last one serves these arguments.
  bool renew(std::span<const View> arguments) {
    for (const auto& [value, argument] : parameters_) {
      const ir::Scalar given = scalar_for(signature_->arguments[argument], arguments[argument]);
      if (given != values_[value].value()) {
        runner_.reset();
        values_[value] = ir::constant(given);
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
  Values values_;
  std::unique_ptr<Runner> runner_;
};

} // namespace

Engine specialising_engine(ir::Program program, std::vector<ir::Expr> symbols,
                           EngineBuilder build) {
  return [known = std::make_shared<Specialisations>(std::move(program), std::move(symbols),
                                                    std::move(build))](const Signature& signature,
                                                                       Extents sizes) {
    return std::make_unique<SpecialisingRunner>(known, signature, sizes);
  };
}

} // namespace weir::driver
