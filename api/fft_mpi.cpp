#define WEIR_WITHOUT_MPI_H
#include "weir/fft_mpi.h"

#include "api/status.hpp"
#include "api/view.hpp"
#include "fft/distributed/plan.hpp"
#include "fft/refuse.hpp"

#include <iterator>
#include <sstream>

namespace weir::api {
namespace {

using namespace fft::distributed;

/// Its view points into it.
class ShareView {
public:
  ShareView(const Outline& outline, bool of_spectrum) {
    const Share share = outline.share(of_spectrum);
    shape_ = share.box.shape();
    strides_ = dense_strides(shape_, share.order);
    share_.view = {nullptr,
                   static_cast<int>(share.type),
                   static_cast<int>(outline.problem.rank),
                   shape_.data(),
                   strides_.data(),
                   0};
    share_.size = share.box.volume();
    begin_ = share.box.begin;
    global_shape_ = share.shape;
    share_.begin = begin_.data();
    share_.global_shape = global_shape_.data();
  }
  ShareView(const ShareView&) = delete;
  ShareView& operator=(const ShareView&) = delete;
  ~ShareView() = default;

  const weir_mpi_share* get() const { return &share_; }

private:
  Index shape_{};
  Index strides_{};
  Index begin_{};
  Index global_shape_{};
  weir_mpi_share share_{};
};

Integers integers_of(const weir_mpi_list& list) {
  const auto values = span_of(list.values, list.count, "a list that is not empty");
  return {values.begin(), values.end()};
}

LayoutRequest layout_of(const weir_mpi_layout& given) {
  return {integers_of(given.grid), integers_of(given.axes), integers_of(given.order),
          integers_of(given.begin), integers_of(given.end)};
}

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Request request_of(int type, int ndim, const std::int64_t* shape, const weir_mpi_options& given) {
  if (type < WEIR_BOOL || type > WEIR_COMPLEX128) {
    fft::refuse("there is no such type as {}", type);
  }
  if (ndim < 2 || ndim > static_cast<int>(most_axes)) {
    fft::refuse("a distributed array has 2 to {} axes, not {}", most_axes, ndim);
  }
  const auto domain = span_of(given.domain, given.domain_count, "the domain");
  return {.shape = {required(shape, "the shape"), shape + ndim},
          .type = static_cast<ir::Type>(type),
          .kinds = words_of(text_or(given.kinds, "")),
          .prune = text_or(given.prune, ""),
          .modes = integers_of(given.modes),
          .domain = {domain.begin(), domain.end()},
          .norm = fft::norm_named(text_or(given.norm, "backward")),
          .input = layout_of(given.input),
          .output = layout_of(given.output)};
}

OptionsRequest options_request_of(const weir_mpi_options& given) {
  return {.effort = text_or(given.effort, "estimate"),
          .target = text_or(given.target, "cpu"),
          .threads = given.threads,
          .exchange = text_or(given.exchange, "auto"),
          .chunks = given.chunks,
          .gpu_aware = given.gpu_aware != 0};
}

std::vector<driver::View> views_of(const Ranks& ranks, const weir_view* given, std::size_t count) {
  return ranks.alone([&] {
    std::vector<driver::View> views;
    for (const weir_view& view : span_of(given, count, "the list of views")) {
      views.push_back(driver_view(view, views.size()));
    }
    return views;
  });
}

std::vector<Step> steps_of(const weir_mpi_step* given, std::size_t count) {
  std::vector<Step> steps;
  for (const auto& [name, axis, order, source, entry, extension] :
       span_of(given, count, "the list of steps")) {
    refuse_extension(extension);
    Step& step = steps.emplace_back(Step{required(name, "a step's name"), axis, order});
    if (step.name == "kernel") {
      step.kernel = formula_of(driver::source_of(
          {"<source>", required(source, "a kernel's source")}, text_or(entry, "")));
    }
  }
  return steps;
}

} // namespace
} // namespace weir::api

using namespace weir;
using namespace fft::distributed;
using api::attempt;
using api::required;

struct weir_mpi_plan {
  Outline outline;
  /// A preview has none.
  std::optional<Plan> plan{};
  api::ShareView input{outline, false};
  api::ShareView output{outline, true};

  const Plan& runnable() const {
    if (!plan) {
      fft::refuse("a preview has no ranks to run on");
    }
    return *plan;
  }
};

struct weir_mpi_chain {
  Chain chain;
};

namespace {

weir_status* transform(const weir_mpi_plan* handle, bool is_backward, const weir_view* inputs,
                       std::size_t input_count, const weir_view* outputs,
                       std::size_t output_count) {
  return attempt([&] {
    const Plan& plan = required(handle, "the plan")->runnable();
    const auto from = api::views_of(plan.ranks(), inputs, input_count);
    plan.transform(is_backward, from, api::views_of(plan.ranks(), outputs, output_count));
  });
}

} // namespace

weir_status* weir_mpi_plan_create_f(int communicator, int type, int ndim, const int64_t* shape,
                                    const weir_mpi_options* options, weir_mpi_plan** plan) {
  weir_mpi_plan* nowhere = nullptr; // the other ranks must hear of a missing output too
  return api::produce(plan != nullptr ? plan : &nowhere, [&] {
    const Ranks ranks(communicator);
    ranks.alone([&] { required(plan, "the output"); });
    const weir_mpi_options given = ranks.alone([&] { return api::options_or_defaults(options); });
    const Plan made(ranks, ranks.alone([&] { return api::request_of(type, ndim, shape, given); }),
                    api::options_request_of(given));
    return new weir_mpi_plan{made.outline(), made};
  });
}

weir_status* weir_mpi_plan_preview(int ranks, int rank, int type, int ndim, const int64_t* shape,
                                   const weir_mpi_options* options, weir_mpi_plan** plan) {
  return api::produce(plan, [&] {
    const weir_mpi_options given = api::options_or_defaults(options);
    return new weir_mpi_plan{preview(api::request_of(type, ndim, shape, given),
                                     options_of(api::options_request_of(given)), rank, ranks)};
  });
}

const weir_mpi_share* weir_mpi_plan_input(const weir_mpi_plan* plan) {
  return plan == nullptr ? nullptr : plan->input.get();
}

const weir_mpi_share* weir_mpi_plan_output(const weir_mpi_plan* plan) {
  return plan == nullptr ? nullptr : plan->output.get();
}

weir_status* weir_mpi_plan_wavenumbers(const weir_mpi_plan* plan, int axis, double* wavenumbers) {
  return attempt([&] {
    const std::vector<double> all = required(plan, "the plan")->outline.wavenumbers(axis);
    std::ranges::copy(all, all.empty() ? wavenumbers : required(wavenumbers, "the output"));
  });
}

weir_status* weir_mpi_plan_forward(const weir_mpi_plan* plan, const weir_view* inputs,
                                   size_t input_count, const weir_view* outputs,
                                   size_t output_count) {
  return transform(plan, false, inputs, input_count, outputs, output_count);
}

weir_status* weir_mpi_plan_backward(const weir_mpi_plan* plan, const weir_view* inputs,
                                    size_t input_count, const weir_view* outputs,
                                    size_t output_count) {
  return transform(plan, true, inputs, input_count, outputs, output_count);
}

weir_status* weir_mpi_plan_cost(const weir_mpi_plan* plan, int backward, int variables,
                                weir_mpi_cost* cost) {
  return attempt([&] {
    const Outline& outline = required(plan, "the plan")->outline;
    const auto [messages, sent, workspace] =
        outline.cost(outline.transform(backward != 0, variables));
    *required(cost, "the output") = {messages, sent, workspace, {}};
  });
}

weir_status* weir_mpi_plan_explain(const weir_mpi_plan* plan, char** text) {
  return api::produce(text, [&] {
    const Outline& outline = required(plan, "the plan")->outline;
    return api::duplicate(outline.explain(outline.transform(false, 1)));
  });
}

void weir_mpi_plan_free(weir_mpi_plan* plan) {
  delete plan;
}

weir_status* weir_mpi_chain_create(const weir_mpi_plan* plan, const weir_mpi_step* steps,
                                   size_t count, int variables, weir_mpi_chain** chain) {
  weir_mpi_chain* nowhere = nullptr;
  return api::produce(chain != nullptr ? chain : &nowhere, [&] {
    const Plan& made = required(plan, "the plan")->runnable();
    made.ranks().alone([&] { required(chain, "the output"); });
    return new weir_mpi_chain{
        made.chain(made.ranks().alone([&] { return api::steps_of(steps, count); }), variables)};
  });
}

weir_status* weir_mpi_chain_call(const weir_mpi_chain* chain, const weir_view* inputs,
                                 size_t input_count, const weir_view* outputs, size_t output_count,
                                 const double* scalars, size_t scalar_count) {
  return attempt([&] {
    const Ranks& ranks = required(chain, "the chain")->chain.ranks();
    const auto from = api::views_of(ranks, inputs, input_count);
    const auto to = api::views_of(ranks, outputs, output_count);
    chain->chain.call(from, to, ranks.alone([&] {
      return api::span_of(scalars, scalar_count, "the list of scalars");
    }));
  });
}

int weir_mpi_chain_takes_spectra(const weir_mpi_chain* chain) {
  return chain != nullptr && chain->chain.phases().takes_spectra ? 1 : 0;
}

int weir_mpi_chain_gives_spectra(const weir_mpi_chain* chain) {
  return chain != nullptr && chain->chain.phases().gives_spectra ? 1 : 0;
}

void weir_mpi_chain_free(weir_mpi_chain* chain) {
  delete chain;
}
