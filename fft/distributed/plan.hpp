// A distributed transform, and the chains of transforms and operators that run on its layouts.
//
// Making either, and each call, is collective. A fault on any rank throws the same error on all.
#pragma once

#include "fft/distributed/engine.hpp"

namespace weir::fft::distributed {

/// It keeps its plan's workspace and communicators alive.
class Chain {
public:
  const Phases& phases() const { return routine_->phases; }
  const Outline& outline() const { return engine_->outline(); }
  const Ranks& ranks() const { return engine_->ranks(); }

  /// Views may have any strides, and outputs may share memory with inputs. The other inputs never
  /// change.
  void call(Views inputs, Views outputs, std::span<const double> scalars) const {
    engine_->run(*routine_, inputs, outputs, scalars);
  }

private:
  friend class Plan;
  Chain(std::shared_ptr<Engine> engine, Phases phases)
      : engine_(std::move(engine)),
        routine_(std::make_shared<Routine>(Routine{std::move(phases)})) {}

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Routine> routine_;
};

/// Copies share everything. It and its chains serve one call at a time.
class Plan {
public:
  Plan(const Ranks& ranks, const Request& request, const OptionsRequest& options);

  const Outline& outline() const { return engine_->outline(); }
  const Ranks& ranks() const { return engine_->ranks(); }

  void transform(bool is_backward, Views inputs, Views outputs) const {
    engine_->transform(is_backward, inputs, outputs);
  }
  Chain chain(std::span<const Step> steps, std::int64_t variables) const;

private:
  std::shared_ptr<Engine> engine_;
};

} // namespace weir::fft::distributed
