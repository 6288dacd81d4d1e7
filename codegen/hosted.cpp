#include "codegen/hosted.hpp"

#include "codegen/cpp/entry_points.hpp"
#include "codegen/cpp/functions.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::codegen {
namespace {

/// Long straight-line code, such as a butterfly's, comes in an order that spares registers, and an
/// x86 core reorders it anyway. LLVM's scheduler would make a radix-16 pass spill 39 vectors rather
/// than 2, whereas it speeds a register tile up.
bool keeps_its_order(const ir::Program& program) {
  constexpr std::ptrdiff_t many_variables = 16;
  const auto is_scalar = [](const ir::Container& local) { return local.shape.empty(); };
  return ir::any_node(program.body, [&](const ir::Node& node) {
    const auto* loop = node.as<ir::Loop>();
    return loop != nullptr && std::ranges::count_if(loop->body.locals, is_scalar) > many_variables;
  });
}

} // namespace

std::string hosted_for_cpu(const ir::Program& program, const loop::Module& module) {
  return (keeps_its_order(program) ? "#pragma weir keep_order\n" : "") +
         cpp::functions_text(module, cpp::Threading::GompCalls).text() +
         cpp::hosted_entry_points(module, cpp::Processor::Cpu);
}

} // namespace weir::codegen
