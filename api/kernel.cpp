#include "api/program.hpp"
#include "api/status.hpp"
#include "driver/function.hpp"
#include "ir/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

struct weir_kernel {
  mutable weir::driver::Function function;
};

namespace weir::api {
namespace {

static_assert(static_cast<int>(ir::Type::Bool) == WEIR_BOOL &&
              static_cast<int>(ir::Type::UInt8) == WEIR_UINT8 &&
              static_cast<int>(ir::Type::Complex128) == WEIR_COMPLEX128);

weir_kernel* compile(const weir_program& program, const weir_options& given) {
  const driver::Target target =
      driver::target_named(given.target == nullptr ? "cpu" : given.target);
  driver::Options options{
      .target = target,
      .machine = driver::machine_for(target, given.arch == nullptr ? "native" : given.arch),
      .schedule = program.pending,
      .checked = given.unchecked == 0};
  const bool has_steps = program.graph ? program.graph->scheduled : !program.pending.empty();
  if (!has_steps && given.unoptimised == 0) {
    options.schedule = driver::automatic_schedule();
  }
  return new weir_kernel{
      {program.graph ? driver::Source{*program.graph} : program.source, std::move(options)}};
}

[[noreturn, gnu::noinline]] void refuse_view(const weir_view& view, std::size_t position) {
  if (view.type < WEIR_BOOL || view.type > WEIR_COMPLEX128) {
    throw ir::InputError(fmt::format("argument {} has no such type as {}", position, view.type));
  }
  throw ir::InputError(
      fmt::format("argument {} needs a rank from 0 to {}, and a shape of that length", position,
                  ir::limits::rank));
}

driver::View driver_view(const weir_view& view, std::size_t position) {
  const auto rank = static_cast<std::size_t>(view.rank);
  if (view.type < WEIR_BOOL || view.type > WEIR_COMPLEX128 || rank > ir::limits::rank ||
      (rank > 0 && view.shape == nullptr)) {
    refuse_view(view, position);
  }
  return {.data = view.data,
          .type = static_cast<ir::Type>(view.type),
          .shape = {view.shape, rank},
          .strides = {view.strides, view.strides == nullptr ? 0 : rank},
          .writable = (view.flags & WEIR_READ_ONLY) == 0,
          .weak = (view.flags & WEIR_WEAK) != 0 && rank == 0};
}

/// One block holds the result, its shape and, from the next cache line on, its elements.
weir_result* new_result(const driver::Slot& slot, driver::Extents shape) {
  constexpr std::size_t line = 64;
  const std::optional<driver::Reach> reach = driver::reach_of({.type = slot.type, .shape = shape});
  const std::size_t bytes = reach ? static_cast<std::size_t>(reach->end) : 0;
  std::size_t room = bytes + line;
  void* block = reach ? std::malloc(sizeof(weir_result) + shape.size_bytes() + room) : nullptr;
  if (block == nullptr) {
    throw ir::InputError(fmt::format("not enough memory for the result {}: {}", slot.name,
                                     driver::describe(slot.type, shape)));
  }
  auto* extents = reinterpret_cast<std::int64_t*>(static_cast<weir_result*>(block) + 1);
  void* elements = std::ranges::copy(shape, extents).out;
  return new (block)
      weir_result{{std::align(line, bytes, elements, room), static_cast<int>(slot.type),
                   static_cast<int>(shape.size()), extents, nullptr, 0},
                  nullptr};
}

class ResultList {
public:
  ResultList() = default;
  ResultList(const ResultList&) = delete;
  ResultList& operator=(const ResultList&) = delete;
  ~ResultList() { weir_result_free(first_); }

  void* add(const driver::Slot& slot, driver::Extents shape) {
    weir_result* added = new_result(slot, shape);
    *std::exchange(end_, &added->next) = added;
    return added->view.data;
  }

  weir_result* release() { return std::exchange(first_, nullptr); }

private:
  weir_result* first_ = nullptr;
  weir_result** end_ = &first_;
};

weir_result* call(const weir_kernel& kernel, std::span<const weir_view> arguments) {
  // Each view is made in place, in memory that is not cleared first: this is much of a short call.
  constexpr std::size_t most_on_stack = 32;
  alignas(driver::View) std::array<std::byte, most_on_stack * sizeof(driver::View)> stack;
  std::vector<driver::View> heap(arguments.size() > most_on_stack ? arguments.size() : 0);
  const std::span views(heap.empty() ? reinterpret_cast<driver::View*>(stack.data()) : heap.data(),
                        arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    new (&views[i]) driver::View(driver_view(arguments[i], i));
  }
  ResultList results;
  kernel.function.kernel_for(views).call(
      views, [&](std::size_t, const driver::Slot& slot, driver::Extents shape) {
        return results.add(slot, shape);
      });
  return results.release();
}

} // namespace
} // namespace weir::api

using namespace weir;
using api::produce;
using api::required;

weir_status* weir_program_compile(const weir_program* program, const weir_options* options,
                                  weir_kernel** kernel) {
  return produce(kernel, [&] {
    return api::compile(*required(program, "the program"),
                        options == nullptr ? weir_options{} : *options);
  });
}

weir_status* weir_kernel_call(const weir_kernel* kernel, const weir_view* arguments, size_t count,
                              weir_result** results) {
  weir_result* dropped = nullptr;
  weir_status* status = produce(results == nullptr ? &dropped : results, [&] {
    return api::call(
        *required(kernel, "the kernel"),
        {count == 0 ? arguments : required(arguments, "the list of arguments"), count});
  });
  weir_result_free(dropped);
  return status;
}

void weir_result_free(weir_result* result) {
  while (result != nullptr) {
    std::free(std::exchange(result, result->next));
  }
}

void weir_kernel_free(weir_kernel* kernel) {
  delete kernel;
}
