#include "transforms/steps/complex_layout.hpp"

#include "ir/format/view.hpp"
#include "transforms/arguments.hpp"

namespace weir::transforms {
namespace {

std::vector<std::string> layout_names() {
  return {ir::complex_layout_names.begin(), ir::complex_layout_names.end()};
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"temporary", "layout"});
  Local local = require_local(program, arguments.name("temporary"));
  ir::Container& container = local.container;
  container.layout.complex =
      static_cast<ir::ComplexLayout>(arguments.choice("layout", layout_names()));
  if (!ir::is_complex(container.type)) {
    refuse("{} holds {}, which is not complex", container.name, ir::name(container.type));
  }
  if (container.layout.complex == ir::ComplexLayout::Blocked && container.shape.empty()) {
    refuse("{} is a scalar, and has no dimension to block", container.name);
  }
  return redeclare(local);
}

Schedule candidates(const ir::Program& program) {
  const std::vector<std::string> names = layout_names();
  Schedule calls;
  for (const ir::Container& local : all_locals(program)) {
    for (std::size_t kind = 0; kind < names.size(); ++kind) {
      if (ir::is_complex(local.type) && !local.shape.empty() &&
          kind != static_cast<std::size_t>(local.layout.complex)) {
        calls.push_back({"ComplexLayout", {local.name, names[kind]}});
      }
    }
  }
  return calls;
}

} // namespace

const Step complex_layout{
    "ComplexLayout", "ComplexLayout(TEMPORARY, interleaved|planar|split|blocked)",
    "Chooses where a temporary keeps its real and imaginary parts.", run, candidates};

} // namespace weir::transforms
