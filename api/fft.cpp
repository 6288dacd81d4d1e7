#include "weir/fft.h"

#include "api/fft_call.hpp"
#include "api/status.hpp"
#include "api/view.hpp"
#include "fft/plan_file.hpp"
#include "fft/refuse.hpp"

struct weir_fft_plan {
  weir::api::FftCall call;
  weir::fft::Planned planned;
};

namespace weir::api {
namespace {

std::vector<std::int64_t> list_of(const std::int64_t* values, std::size_t count,
                                  std::string_view name) {
  return {count == 0 ? values : required(values, name), values + count};
}

fft::Storage storage_of(const weir_fft_storage& given) {
  return {fft::layout_named(text_or(given.layout, "interleaved")),
          list_of(given.strides, given.stride_count, "the list of strides")};
}

fft::Request request_of(const driver::View& input, const weir_fft_options& given) {
  const bool has_axes = given.axes != nullptr || given.axis_count > 0;
  return {.shape = {input.shape.begin(), input.shape.end()},
          .type = input.type,
          .axes = has_axes ? list_of(given.axes, given.axis_count, "the list of axes")
                           : std::vector<std::int64_t>{-1},
          .kind = fft::kind_named(text_or(given.kind, "c2c")),
          .inverse = given.inverse != 0,
          .norm = fft::norm_named(text_or(given.norm, "backward")),
          .real_length =
              given.real_length == nullptr ? std::nullopt : std::optional(*given.real_length),
          .input = storage_of(given.input),
          .output = storage_of(given.output),
          .in_place = given.in_place != 0};
}

fft::Options options_of(const weir_fft_options& given) {
  if (given.threads < 0) {
    fft::refuse("the number of threads, {}, is negative", given.threads);
  }
  const driver::Target target = driver::target_named(text_or(given.target, "cpu"));
  return {.effort = fft::effort_named(text_or(given.effort, "estimate")),
          .target = target,
          .machine = driver::machine_for(target, text_or(given.arch, "native")),
          .threads = given.threads};
}

weir_fft_plan* new_plan(const weir_view& input, const weir_fft_options& given) {
  if (static_cast<std::size_t>(input.rank) > ir::limits::rank) {
    fft::refuse("the input needs a rank from 0 to {}, but has {}", ir::limits::rank, input.rank);
  }
  const fft::Translation translation = translate(request_of(driver_view(input, 0), given));
  const fft::Options options = options_of(given);
  std::optional<std::string_view> imported;
  if (given.imported != nullptr) {
    imported = given.imported;
  }
  return new weir_fft_plan{{translation, options.target},
                           make_plan(translation.problem, options, imported)};
}

} // namespace
} // namespace weir::api

using namespace weir;
using api::produce;
using api::required;

weir_status* weir_fft_plan_create(int type, int rank, const int64_t* shape,
                                  const weir_fft_options* options, weir_fft_plan** plan) {
  return produce(plan, [&] {
    return api::new_plan({nullptr, type, rank, shape, nullptr, 0},
                         api::options_or_defaults(options));
  });
}

const weir_view* weir_fft_plan_output(const weir_fft_plan* plan) {
  return plan == nullptr ? nullptr : &plan->call.output();
}

weir_status* weir_fft_plan_call(const weir_fft_plan* plan, const weir_view* views, size_t count) {
  return weir_fft_plan_call_on(plan, nullptr, views, count);
}

weir_status* weir_fft_plan_call_on(const weir_fft_plan* plan, void* stream, const weir_view* views,
                                   size_t count) {
  return api::attempt([&] {
    const auto& [call, planned] = *required(plan, "the plan");
    planned.plan.run(call.arrays_of(api::span_of(views, count, "the list of views"), stream));
  });
}

weir_status* weir_fft_plan_explain(const weir_fft_plan* plan, char** schedule) {
  return produce(schedule, [&] {
    return api::duplicate(to_string(required(plan, "the plan")->planned.plan.schedule()));
  });
}

weir_status* weir_fft_plan_export(const weir_fft_plan* plan, char** text) {
  return produce(text, [&] {
    return api::duplicate(fft::write_plans({&required(plan, "the plan")->planned.saved, 1}));
  });
}

void weir_fft_plan_free(weir_fft_plan* plan) {
  delete plan;
}
