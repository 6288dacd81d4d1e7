#include "driver/tune/draft.hpp"

#include "ir/format/text.hpp"
#include "ir/specialise.hpp"
#include "ir/traverse.hpp"
#include "transforms/auto/nests/streaming.hpp"
#include "transforms/auto/optimiser.hpp"
#include "transforms/loops/nest.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::driver::tuning {

using transforms::Call;

std::string to_string(const Variation& variation) {
  std::string text;
  for (const auto& [anchor, replaces_anchor, inserted, pretence] : variation) {
    for (const Call& call : inserted) {
      text += to_string(call) + " ";
    }
    if (pretence) {
      const ir::Machine& machine = pretence->machine;
      text += fmt::format("Auto({}, {}, {}, {}, {}, {}) ", machine.vector_registers,
                          machine.vector_bytes, machine.l1_bytes, machine.l2_bytes,
                          machine.l3_bytes, pretence->sizes.size());
    }
    text += fmt::format("{} {}; ", replaces_anchor ? "for" : "before", anchor);
  }
  return text;
}

Draft::Draft(ir::Program start, const transforms::Schedule& steps) : programs_{std::move(start)} {
  append_those_that_apply(steps);
}

std::string Draft::anchor_at(std::size_t position) const {
  return position < steps_.size() ? to_string(steps_[position]) : "";
}

std::optional<Draft> Draft::varied(const Variation& variation, const ir::Machine& machine) const {
  std::optional<Draft> draft; // from the first edit that applies
  for (std::size_t position = 0; position <= steps_.size(); ++position) {
    const std::string anchor = anchor_at(position);
    bool keeps_step = position < steps_.size();
    for (const Edit& edit : variation) {
      if (edit.anchor != anchor) {
        continue;
      }
      Draft edited = draft ? *draft : up_to(position);
      if (!edited.append_all(edit.inserted)) {
        continue;
      }
      if (edit.pretence) {
        edited.leave_to_optimiser(*edit.pretence);
        return edited;
      }
      draft = std::move(edited);
      keeps_step = keeps_step && !edit.replaces_anchor;
    }
    if (draft && keeps_step) {
      draft->append_those_that_apply({&steps_[position], 1});
    }
  }
  if (draft && !machine.gpu) {
    draft->schedule_nests_missing_from(result());
  }
  return draft;
}

Draft Draft::tidied() const {
  const std::string wanted = ir::to_string(result());
  Draft tidy = *this;
  for (std::size_t position = steps_.size(); position-- > 0;) {
    const Call& call = steps_[position];
    const auto overrides = [&](const Call& other) {
      return other.step == call.step && other.arguments == call.arguments &&
             !call.arguments.empty();
    };
    if (const auto later = std::span(tidy.steps_).subspan(position + 1);
        std::ranges::any_of(later, overrides)) {
      Draft shorter = up_to(position);
      if (shorter.append_all(later) && ir::to_string(shorter.result()) == wanted) {
        tidy = std::move(shorter);
      }
    }
  }
  return tidy;
}

Draft Draft::up_to(std::size_t position) const {
  Draft draft(programs_.front(), {});
  const auto count = static_cast<std::ptrdiff_t>(position);
  draft.steps_.assign(steps_.begin(), steps_.begin() + count);
  draft.programs_.assign(programs_.begin(), programs_.begin() + count + 1);
  return draft;
}

/// Stops at the first that is refused.
bool Draft::append_all(std::span<const Call> calls) {
  return std::ranges::all_of(calls, [&](const Call& call) {
    std::optional<ir::Program> next = transforms::try_apply(result(), call);
    if (!next) {
      return false;
    }
    steps_.push_back(call);
    programs_.push_back(*std::move(next));
    return true;
  });
}

void Draft::append_those_that_apply(std::span<const Call> calls) {
  for (const Call& call : calls) {
    append_all({&call, 1});
  }
}

void Draft::leave_to_optimiser(const Pretence& pretence) {
  const ir::Program told = ir::specialise(result(), pretence.sizes);
  append_those_that_apply(transforms::optimise(told, pretence.machine).schedule);
}

void Draft::schedule_nests_missing_from(const ir::Program& known) {
  const ir::Program program = result();
  transforms::Planner planner(program);
  for (const ir::Loop* loop : transforms::loops_within(program.body)) {
    if (loop->schedule.width == 1 && transforms::loops_within(loop->body).empty() &&
        !ir::declares(known, loop->index)) {
      schedule_streaming(planner, transforms::leaf_at(planner.program(), loop->index));
    }
  }
  append_those_that_apply(planner.result().schedule);
}

} // namespace weir::driver::tuning
