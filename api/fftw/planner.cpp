#include "api/fftw/planner.hpp"

#include "driver/race.hpp"
#include "fft/refuse.hpp"

namespace weir::api::fftw {
namespace {

using fft::Effort;

struct OutOfTime {};

std::optional<fft::Plan> try_to_follow(const fft::SavedPlan& saved) {
  try {
    return fft::Plan(saved.problem, {.effort = saved.effort, .threads = saved.threads},
                     saved.schedule);
  } catch (const ir::InputError&) {
    return std::nullopt; // the schedule does not fit, or there is no compiler
  }
}

std::optional<fft::Planned> try_to_measure(const fft::Problem& problem, int threads,
                                           double time_limit) {
  const auto watch_clock = [spent = driver::Stopwatch(), time_limit](int done, int total) {
    if (time_limit >= 0 && done < total && spent.seconds() > time_limit) {
      throw OutOfTime{};
    }
  };
  try {
    return make_plan(problem,
                     {.effort = Effort::Measure, .threads = threads, .progress = watch_clock});
  } catch (const OutOfTime&) {
    return std::nullopt;
  } catch (const ir::InputError&) {
    return std::nullopt; // there is no compiler, or no memory to time in
  }
}

} // namespace

Planner& Planner::of(ir::Type precision) {
  // Never destroyed, since a program may clean up in its own exit handlers.
  static auto* const for_floats = new Planner(ir::Type::Float32);
  static auto* const for_doubles = new Planner(ir::Type::Float64);
  return precision == ir::Type::Float32 ? *for_floats : *for_doubles;
}

fft::Plan Planner::plan(const fft::Problem& problem, unsigned flags, int threads) {
  const Effort effort = (flags & estimate_flag) != 0 ? Effort::Estimate : Effort::Measure;
  Key key{to_string(problem), threads};
  if (const std::optional<fft::SavedPlan> known = look_up(key); known && known->effort >= effort) {
    if (std::optional<fft::Plan> followed = try_to_follow(*known)) {
      return *std::move(followed);
    }
  }
  if ((flags & wisdom_only_flag) != 0) {
    fft::refuse("there is no wisdom for this problem");
  }
  std::optional<fft::Planned> planned;
  if (effort == Effort::Measure) {
    planned = try_to_measure(problem, threads, time_limit_);
  }
  if (!planned) {
    planned = make_plan(problem, {.threads = threads});
  }
  learn(std::move(key), std::move(planned->saved));
  return std::move(planned->plan);
}

std::optional<fft::SavedPlan> Planner::look_up(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto known = wisdom_.find(key);
  return known == wisdom_.end() ? std::nullopt : std::optional(known->second);
}

void Planner::learn(Key key, fft::SavedPlan plan) {
  const std::scoped_lock lock(mutex_);
  fft::SavedPlan& known = wisdom_[std::move(key)];
  if (plan.effort >= known.effort) {
    known = std::move(plan);
  }
}

std::string Planner::export_wisdom() {
  const std::scoped_lock lock(mutex_);
  std::vector<fft::SavedPlan> plans;
  plans.reserve(wisdom_.size());
  for (const auto& [key, plan] : wisdom_) {
    plans.push_back(plan);
  }
  return write_plans(plans);
}

void Planner::import_wisdom(std::vector<fft::SavedPlan> plans) {
  for (const fft::SavedPlan& plan : plans) {
    if (plan.problem.precision != precision_) {
      fft::refuse("the wisdom is for the other precision");
    }
  }
  for (fft::SavedPlan& plan : plans) {
    Key key{to_string(plan.problem), plan.threads};
    learn(std::move(key), std::move(plan));
  }
}

void Planner::forget_wisdom() {
  const std::scoped_lock lock(mutex_);
  wisdom_.clear();
}

void Planner::reset() {
  forget_wisdom();
  set_threads(1);
  set_time_limit(-1);
}

} // namespace weir::api::fftw
