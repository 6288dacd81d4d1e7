#include "bench/gpu/cufft.hpp"

#include <cufft.h>
#include <fmt/format.h>

#include <memory>

namespace weir::bench {
namespace {

constexpr const char* helpers = R"(
def scale(H: T[N], S: T[N]):
    S[:] = H / N

def multiply(S: T[N], Y: T[B, N]):
    for b, k in map[0:B, 0:N]:
        Y[b, k] = Y[b, k] * S[k]
)";

void check(cufftResult status) {
  if (status != CUFFT_SUCCESS) {
    throw std::runtime_error(fmt::format("error: cuFFT: status {}", static_cast<int>(status)));
  }
}

/// Transforms each row of a matrix.
class RowPlan {
public:
  RowPlan(const Array& like, cudaStream_t stream) {
    const Shape shape = like.shape();
    auto length = static_cast<int>(shape.at(1));
    check(cufftPlanMany(&handle_, 1, &length, nullptr, 1, length, nullptr, 1, length,
                        like.type() == WEIR_COMPLEX64 ? CUFFT_C2C : CUFFT_Z2Z,
                        static_cast<int>(shape[0])));
    check(cufftSetStream(handle_, stream));
  }
  RowPlan(const RowPlan&) = delete;
  RowPlan& operator=(const RowPlan&) = delete;
  ~RowPlan() { cufftDestroy(handle_); }

  void run(const Array& from, const Array& to, int direction) const {
    const auto run_as =
        [&]<class Element>(cufftResult (*execute)(cufftHandle, Element*, Element*, int)) {
          check(execute(handle_, static_cast<Element*>(from.c_view().data),
                        static_cast<Element*>(to.c_view().data), direction));
        };
    from.type() == WEIR_COMPLEX64 ? run_as(cufftExecC2C) : run_as(cufftExecZ2Z);
  }

private:
  cufftHandle handle_ = 0;
};

} // namespace

std::vector<Solver> cufft_solvers(const Cuda& cuda, const Case& tested, const Operands& operands) {
  const auto plan = std::make_shared<const RowPlan>(operands[0], cuda.stream());
  if (tested.peer == Peer::Transform) {
    return {[plan](const Operands& arrays) { plan->run(arrays[0], arrays[1], CUFFT_FORWARD); }};
  }
  const auto helper = [&](const char* entry) {
    return Program::parse("T = " + type_name(tested.type) + helpers, entry)
        .compile({.target = "cuda", .sizes = {{"N", tested.sizes.at("N")}}})
        .on(cuda.stream());
  };
  // cuFFT's inverse is not normalised, so the filter takes the 1 / N beforehand.
  const Array filter = operands[1].to_host();
  const auto scaled = std::make_shared<const Array>(
      to_device(view_of(filter.c_view().data, tested.type, filter.shape()), "cuda"));
  helper("scale")(operands[1], *scaled);

  const auto around = [&](const auto& multiply) -> Solver {
    return [plan, scaled, multiply](const Operands& arrays) {
      plan->run(arrays[0], arrays[2], CUFFT_FORWARD);
      multiply(*scaled, arrays[2]);
      plan->run(arrays[2], arrays[2], CUFFT_INVERSE);
    };
  };
  return {around([&cuda](const Array& row, const Array& rows) { cuda.multiply_rows(row, rows); }),
          around(helper("multiply"))};
}

} // namespace weir::bench
