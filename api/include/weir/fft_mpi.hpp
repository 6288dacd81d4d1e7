// Weir's spectral transforms of arrays that are spread over MPI ranks, for C++.
//
//     const weir::mpi::Plan plan(MPI_COMM_WORLD, {nx, ny, nz}, WEIR_FLOAT64, {.prune = "2/3"});
//     std::vector<double> x(plan.input().size());
//     std::vector<std::complex<double>> y(plan.output().size());
//     plan.forward(plan.input().view(x), plan.output().view(y));
//
// Making a plan or a chain, and each call, is collective. A fault on any rank throws the same
// weir::Error on all. Copies share everything, and serve one call at a time. All here is inline,
// over <weir/fft_mpi.h>, which says more.
#pragma once

#include <weir/fft_mpi.h>
#include <weir/weir.hpp>

#include <optional>

namespace weir::mpi::inline v1 {

using Integers = std::vector<std::int64_t>;
using Cost = weir_mpi_cost;

/// How an array is spread over the ranks. What is left empty is the plan's to choose.
struct Layout {
  /// Ranks fill it in C order.
  Extents grid{};
  /// The axis that each dimension of the grid splits; by default the outermost.
  Extents axes{};
  /// The axes in memory, outermost first.
  Extents order{};
  /// This rank's own box, in place of a grid.
  Extents begin{};
  Extents end{};
};

struct Options {
  /// One for each axis, as in "c2c, dct2, r2c", or one for all. "none" only redistributes.
  std::string kinds{};
  Layout input{};
  Layout output{};
  std::string prune{}; // or "2/3"
  /// How many each axis keeps; 0 for all that `prune` leaves.
  Extents modes{};
  std::string norm = "backward"; // or "ortho", "forward"
  /// The physical length of each axis, for wavenumbers.
  std::vector<double> domain{};
  std::string effort = "estimate"; // or "measure"
  std::string target = "cpu";
  std::string exchange = "auto"; // or "p2p", "alltoall"
  int chunks = 0;
  int threads = 0;
  bool gpu_aware = false;
};

/// This rank's part of the input, or of the output.
class Share {
public:
  explicit Share(const weir_mpi_share& share)
      : type(static_cast<weir_type>(share.view.type)), global_shape(cut(share, share.global_shape)),
        begin(cut(share, share.begin)), shape(cut(share, share.view.shape)),
        strides(cut(share, share.view.strides)), size_(static_cast<std::size_t>(share.size)) {}

  std::size_t size() const { return size_; }

  /// Views a pointer or a container that is dense in the layout's order. One that is too short is
  /// left for the call to refuse, on all ranks.
  template <class Data>
  View view(Data&& data) const {
    if constexpr (!std::is_pointer_v<std::remove_reference_t<Data>>) {
      if (std::size(data) < size_) {
        return weir::view(data);
      }
    }
    return weir::view(data, shape, strides);
  }

  template <class T>
  View device_view(T* data) const {
    return weir::device_view(data, shape, strides);
  }

  weir_type type;
  Integers global_shape;
  Integers begin;
  Integers shape;
  Integers strides;

private:
  static Integers cut(const weir_mpi_share& share, const std::int64_t* all) {
    return {all, all + share.view.rank};
  }

  std::size_t size_;
};

/// A copy of a View, or a reference to an Array.
class Variable {
public:
  // NOLINTBEGIN(google-explicit-constructor)
  Variable(const View& view) : view_(view) {}
  Variable(const Array& array) : array_(&array) {}
  // NOLINTEND(google-explicit-constructor)

  weir_view c_view() const { return view_ ? view_->c_view() : array_->c_view(); }

private:
  std::optional<View> view_;
  const Array* array_ = nullptr;
};

/// One View or Array, or a list of them.
class Variables {
public:
  // NOLINTBEGIN(google-explicit-constructor)
  Variables(const View& one) : all_{one} {}
  Variables(const Array& one) : all_{one} {}
  Variables(std::initializer_list<Variable> all) : all_(all) {}
  Variables(const std::vector<View>& all) : all_(all.begin(), all.end()) {}
  Variables(const std::vector<Array>& all) : all_(all.begin(), all.end()) {}
  // NOLINTEND(google-explicit-constructor)

  /// For the C interface. They point into this.
  std::vector<weir_view> c_views() const {
    std::vector<weir_view> views;
    views.reserve(all_.size());
    for (const Variable& variable : all_) {
      views.push_back(variable.c_view());
    }
    return views;
  }

private:
  std::vector<Variable> all_;
};

/// "forward", "backward", "laplacian", "inverse_laplacian", "product" or "convolution"; or what
/// `derivative` or `kernel` gives.
struct Step {
  Step(const char* word) : name(word) {}            // NOLINT(google-explicit-constructor)
  Step(std::string word) : name(std::move(word)) {} // NOLINT(google-explicit-constructor)

  std::string name;
  int axis = 0;
  int order = 1;
  std::string source;
  std::string entry;
};

inline Step derivative(int axis, int order = 1) {
  Step step("derivative");
  step.axis = axis;
  step.order = order;
  return step;
}

/// It takes one number of each variable, then on a spectrum a wavenumber for each axis, and then
/// any scalars. It returns the new variables.
inline Step kernel(std::string source, std::string entry = {}) {
  Step step("kernel");
  step.source = std::move(source);
  step.entry = std::move(entry);
  return step;
}

/// Transforms and operators, with each operator fused into the passes around it.
class Chain {
public:
  /// The scalars go by their names' first appearance in the kernels.
  void operator()(const Variables& inputs, const Variables& outputs,
                  const std::vector<double>& scalars = {}) const {
    const auto from = inputs.c_views();
    const auto to = outputs.c_views();
    detail::check(weir_mpi_chain_call(handle_.get(), from.data(), from.size(), to.data(), to.size(),
                                      scalars.data(), scalars.size()));
  }

private:
  friend class Plan;
  explicit Chain(weir_mpi_chain* chain) : handle_(chain, weir_mpi_chain_free) {}

  std::shared_ptr<weir_mpi_chain> handle_;
};

class Plan {
public:
#ifndef WEIR_WITHOUT_MPI_H
  /// Takes the global input's shape and type. It works on a duplicate of the communicator.
  Plan(MPI_Comm communicator, const Extents& shape, weir_type type, const Options& options = {})
      : Plan(shape, type, options,
             [&](auto... arguments) { return weir_mpi_plan_create(communicator, arguments...); }) {}
#endif

  /// What one of so many ranks would estimate. It needs no MPI, and cannot run.
  static Plan preview(int ranks, int rank, const Extents& shape, weir_type type,
                      const Options& options = {}) {
    return {shape, type, options,
            [&](auto... arguments) { return weir_mpi_plan_preview(ranks, rank, arguments...); }};
  }

  Share input() const { return Share(*weir_mpi_plan_input(handle_.get())); }
  Share output() const { return Share(*weir_mpi_plan_output(handle_.get())); }

  /// Of the output's share along an axis.
  std::vector<double> wavenumbers(int axis) const {
    const weir_view& view = weir_mpi_plan_output(handle_.get())->view;
    std::vector<double> all(axis >= 0 && axis < view.rank ? view.shape[axis] : 0);
    detail::check(weir_mpi_plan_wavenumbers(handle_.get(), axis, all.data()));
    return all;
  }

  /// Views may have any strides, and outputs may share memory with inputs.
  void forward(const Variables& inputs, const Variables& outputs) const {
    transform(weir_mpi_plan_forward, inputs, outputs);
  }
  void backward(const Variables& inputs, const Variables& outputs) const {
    transform(weir_mpi_plan_backward, inputs, outputs);
  }

  /// Compiles it for so many input variables.
  Chain chain(const std::vector<Step>& steps, int variables = 1) const {
    std::vector<weir_mpi_step> all;
    all.reserve(steps.size());
    for (const Step& step : steps) {
      all.push_back({step.name.c_str(), step.axis, step.order, step.source.c_str(),
                     step.entry.c_str(), nullptr});
    }
    weir_mpi_chain* made = nullptr;
    detail::check(weir_mpi_chain_create(handle_.get(), all.data(), all.size(), variables, &made));
    return Chain(made);
  }

  /// Of one transform out of place, for this rank.
  Cost cost(int variables = 1, bool backward = false) const {
    Cost found{};
    detail::check(weir_mpi_plan_cost(handle_.get(), backward ? 1 : 0, variables, &found));
    return found;
  }

  /// The phases and the exchanges of a forward transform.
  std::string explain() const { return detail::text(weir_mpi_plan_explain, handle_.get()); }

private:
  template <class Create>
  Plan(const Extents& shape, weir_type type, const Options& options, const Create& create) {
    const weir_mpi_options c_options{
        options.kinds.c_str(),  c_layout(options.input),   c_layout(options.output),
        options.prune.c_str(),  c_list(options.modes),     options.norm.c_str(),
        options.domain.data(),  options.domain.size(),     options.effort.c_str(),
        options.target.c_str(), options.exchange.c_str(),  options.chunks,
        options.threads,        options.gpu_aware ? 1 : 0, nullptr};
    weir_mpi_plan* plan = nullptr;
    detail::check(create(type, static_cast<int>(shape.size()), shape.begin(), &c_options, &plan));
    handle_.reset(plan, weir_mpi_plan_free);
  }

  static weir_mpi_list c_list(const Extents& list) { return {list.begin(), list.size()}; }

  static weir_mpi_layout c_layout(const Layout& layout) {
    return {c_list(layout.grid), c_list(layout.axes), c_list(layout.order), c_list(layout.begin),
            c_list(layout.end)};
  }

  void transform(decltype(&weir_mpi_plan_forward) function, const Variables& inputs,
                 const Variables& outputs) const {
    const auto from = inputs.c_views();
    const auto to = outputs.c_views();
    detail::check(function(handle_.get(), from.data(), from.size(), to.data(), to.size()));
  }

  std::shared_ptr<weir_mpi_plan> handle_;
};

} // namespace weir::mpi::inline v1
