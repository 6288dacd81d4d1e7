#include "api/fftw/boundary.hpp"

#include "api/fftw/plan.hpp"
#include "api/fftw/planner.hpp"
#include "driver/failure.hpp"
#include "fft/refuse.hpp"
#include "runtime/files.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>

namespace weir::api::fftw {
namespace {

/// Null or 0 if the work throws.
template <class Work>
auto or_nothing(const Work& work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    return {};
  }
}

template <class Work>
int succeeds(const Work& work) noexcept {
  return or_nothing([&] { return work(), 1; });
}

template <class Geometry>
Handle* plan_or_null(const Transform& transform, const Geometry& geometry) {
  return or_nothing([&] {
    return new Handle(std::make_shared<const Plan>(problem_of(transform, geometry),
                                                   transform.arrays, transform.flags));
  });
}

template <class... Arrays>
void execute_or_abort(Handle* plan, const Arrays&... arrays) noexcept {
  try {
    if (plan == nullptr) {
      fft::refuse("the plan is null");
    }
    (*plan)->execute(arrays...);
  } catch (...) {
    std::fprintf(stderr, "libweir_fftw3 cannot execute: %s\n",
                 driver::current_failure().text.c_str());
    std::abort();
  }
}

} // namespace

Handle* new_plan(const Transform& transform, const Many& many) noexcept {
  return plan_or_null(transform, many);
}

Handle* new_plan(const Transform& transform, const Guru& guru) noexcept {
  return plan_or_null(transform, guru);
}

Handle* copy_plan(Handle* plan) noexcept {
  return plan == nullptr ? nullptr : new (std::nothrow) Handle(*plan);
}

void execute(Handle* plan) noexcept {
  execute_or_abort(plan);
}

void execute(Handle* plan, const fft::Arrays& arrays) noexcept {
  execute_or_abort(plan, arrays);
}

double operations(Handle* plan) noexcept {
  if (plan == nullptr) {
    return 0;
  }
  const fft::Problem& problem = (*plan)->planned().problem();
  double points = 1;
  double levels = 0;
  for (const fft::Dimension& dimension : problem.dimensions) {
    points *= static_cast<double>(dimension.length);
    levels += dimension.kind ? std::log2(dimension.length) : 0;
  }
  return (reads_reals(problem) || writes_reals(problem) ? 2.5 : 5) * points * levels;
}

void count_operations(Handle* plan, double* adds, double* multiplies, double* fused) noexcept {
  *adds = std::round(operations(plan) * 3 / 5); // as in a butterfly of radix 2
  *multiplies = std::round(operations(plan) * 2 / 5);
  *fused = 0;
}

char* describe(Handle* plan) noexcept {
  return or_nothing([&] {
    if (plan == nullptr) {
      return strdup("(null)");
    }
    const fft::Plan& planned = (*plan)->planned();
    return strdup(
        fmt::format("# {}\n{}", to_string(planned.problem()), to_string(planned.schedule()))
            .c_str());
  });
}

void print(Handle* plan, std::FILE* file) noexcept {
  char* text = describe(plan);
  if (text != nullptr) {
    std::fputs(text, file);
  }
  std::free(text);
}

char* wisdom_text(ir::Type precision) noexcept {
  return or_nothing([&] { return strdup(Planner::of(precision).export_wisdom().c_str()); });
}

void export_wisdom(ir::Type precision, const std::function<void(char)>& put) noexcept {
  for (const char character : or_nothing([&] { return Planner::of(precision).export_wisdom(); })) {
    put(character);
  }
}

int export_wisdom(ir::Type precision, const char* path) noexcept {
  return path == nullptr
             ? 0
             : succeeds([&] { runtime::write_file(path, Planner::of(precision).export_wisdom()); });
}

int import_wisdom(ir::Type precision, const std::function<int()>& get) noexcept {
  return succeeds([&] { Planner::of(precision).import_wisdom(fft::read_plans(get)); });
}

int import_wisdom(ir::Type precision, const char* path) noexcept {
  return path == nullptr ? 0 : succeeds([&] {
    Planner::of(precision).import_wisdom(
        fft::read_plans(runtime::read_file(path, fft::most_plan_file_bytes + 1)));
  });
}

int import_wisdom_text(ir::Type precision, const char* text) noexcept {
  return text == nullptr
             ? 0
             : succeeds([&] { Planner::of(precision).import_wisdom(fft::read_plans(text)); });
}

int import_system_wisdom(ir::Type precision) noexcept {
  return import_wisdom(precision,
                       precision == ir::Type::Float32 ? "/etc/weir/wisdomf" : "/etc/weir/wisdom");
}

} // namespace weir::api::fftw
