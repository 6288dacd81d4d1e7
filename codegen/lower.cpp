#include "codegen/lower.hpp"

#include "codegen/gpu/attempts.hpp"
#include "codegen/gpu/kernel.hpp"
#include "codegen/gpu/placement.hpp"
#include "codegen/gpu/separate.hpp"
#include "codegen/gpu/short_rows.hpp"
#include "codegen/gpu/tables.hpp"
#include "codegen/gpu/widen.hpp"
#include "codegen/loop/translate.hpp"
#include "codegen/passes/alignment.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/bypass.hpp"
#include "codegen/passes/chase.hpp"
#include "codegen/passes/contention.hpp"
#include "codegen/passes/expose_effects.hpp"
#include "codegen/passes/filters.hpp"
#include "codegen/passes/flatten.hpp"
#include "codegen/passes/gathers.hpp"
#include "codegen/passes/jam.hpp"
#include "codegen/passes/lane_order.hpp"
#include "codegen/passes/look_ahead.hpp"
#include "codegen/passes/predicate.hpp"
#include "codegen/passes/prefetch.hpp"
#include "codegen/passes/ragged_rows.hpp"
#include "codegen/passes/rejoin.hpp"
#include "codegen/passes/rounds.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "codegen/passes/strip_mine.hpp"
#include "codegen/passes/sub_counters.hpp"
#include "codegen/passes/threads.hpp"
#include "codegen/passes/tile_edges.hpp"
#include "ir/analysis/partition.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::codegen {

using namespace ir;
using Form = loop::Parameter::Form;

namespace {

class Lowering {
public:
  Lowering(const Program& program, const Options& options)
      : program_(&program), options_(&options), names_(program),
        thread_limit_(symbol(names_.fresh("max_threads"))), flattener_(options.machine, names_),
        translator_(module_, options.machine, thread_limit_, program.name) {}

  loop::Module lower() {
    std::vector<loop::Parameter> parameters = declare_arguments();
    std::vector<loop::Parameter> sizes;
    for (const std::string& size : program_->sizes) {
      sizes.push_back(translator_.declare({size, Type::Int64}, Form::Value, true));
      parameters.push_back(sizes.back());
    }
    std::vector<Container> constants;
    for (const Container& table : program_->constants) {
      std::ranges::copy(flattener_.declare(table).arrays(), std::back_inserter(constants));
    }

    auto [setup, body] = checks();
    append(setup, rewrite(program_->setup, Context::of_setup(*program_)));
    append(body, rewrite(program_->body, Context(*program_)));
    module_.sizes = program_->sizes;
    module_.setup = translator_.translate("setup", sizes, constants, flatten(setup));
    module_.run =
        translator_.translate("run", parameters, constants, with_dense_rows(flatten(body)));
    module_.slots = translator_.slots();
    return std::move(module_);
  }

private:
  /// The passes that keep logical indices. Those that ask the analyses come first.
  Block rewrite(const Block& block, const Context& context) {
    const std::optional<Gpu>& gpu = options_->machine.gpu;
    const Block plain = spell_out_rounds(expand_libraries(block), names_);
    return gpu ? for_gpu(plain, context, *gpu) : for_cpu(plain, context);
  }

  Block for_cpu(Block block, const Context& context) {
    const Machine& machine = options_->machine;
    block = vectorise_filters(block, context, names_);
    block = settle_vectors(without_single_trips(block), machine);
    block = split_wraps(context, version_ragged_rows(block, names_));
    names_.take_all(block);
    block = version_tiles(block);
    block = complete_tiles(block, context, machine);
    block = settle_placement(block);
    block = predicate_branches(block, context, machine, names_);
    block = chase_indices(mark_contention(block, context), context, names_);
    block =
        expose_effects(block, context, {.checks = options_->checked, .shortcuts = true}, names_);
    block = settle_atomics(block, names_);
    block = stream_large_outputs(block, context, machine);
    block = share_out(block, context, machine, thread_limit_, names_);
    block = add_sub_counters(block, context, machine, names_);
    block = look_ahead(add_prefetches(block, context, machine), context, machine);
    block = align_stores(jam_unrolled_maps(block, names_), context, names_);
    block = prefetch_beside_gathers(rejoin_indices(block, context), context);
    return reorder_lanes(strip_mine(block, context, machine, names_), context);
  }

  Block for_gpu(Block block, const Context& outside, const Gpu& gpu) {
    block = gpu::in_attempts(block, outside, names_);
    const Context context = outside.declaring(block.locals);
    block = unroll_for_registers(gpu::place_kernels(block, context, names_));
    block = complete_tiles(block, context, options_->machine);
    block = predicate_branches(block, context, options_->machine, names_);
    block = mark_contention(block, context);
    block = expose_effects(block, context, {.checks = options_->checked, .races = true}, names_);
    block = settle_atomics(block, names_);
    block = gpu::separate_host_code(gpu::pack_short_rows(block, names_), names_);
    return gpu::lower_kernels(block, context, gpu, names_);
  }

  Block flatten(const Block& block) {
    const Block flat = flattener_.flatten(block);
    return options_->machine.gpu ? gpu::widen_accesses(flat, names_) : flat;
  }

  /// Most strided arrays are slices whose rows are dense, and a vector can then be loaded whole.
  Block with_dense_rows(const Block& flat) const {
    if (unit_strides_.empty() || options_->machine.gpu) {
      return flat;
    }
    Expr are_dense = boolean(true);
    for (const auto& [stride, one] : unit_strides_) {
      are_dense = both(are_dense, eq(symbol(stride), one));
    }
    return block_of(If{are_dense, substitute(flat, unit_strides_), flat}, {});
  }

  /// Those on sizes alone, which the setup makes, and those that each call makes.
  std::pair<Block, Block> checks() const {
    Block once;
    Block per_call;
    for (const std::string& size : program_->sizes) {
      once.nodes.emplace_back(Check{le(0, symbol(size)), fmt::format("size {} is negative", size)},
                              Location{});
    }
    for (const Requirement& requirement : program_->requirements) {
      const bool needs_arguments =
          std::ranges::any_of(program_->parameters, [&](const Parameter& p) {
            return mentions(requirement.condition, p.container.name);
          });
      if (options_->checked) {
        (needs_arguments ? per_call : once)
            .nodes.emplace_back(Check{requirement.condition, requirement.message},
                                requirement.location);
      }
    }
    return {once, per_call};
  }

  std::vector<loop::Parameter> declare_arguments() {
    std::vector<loop::Parameter> declared;
    const std::set<std::string> written = written_containers(program_->body);
    for (const auto& [container, by_value] : program_->parameters) {
      if (!by_value) {
        declare_array(container, written.contains(container.name) ? Form::Array : Form::ConstArray,
                      declared);
        continue;
      }
      module_.arguments.push_back({container.name, container.type, Form::Value});
      for (const Expr& part : flattener_.declare_symbol(container)) {
        declared.push_back(translator_.declare({part.name(), part.type()}, Form::Value));
      }
    }
    for (const Container& result : program_->results) {
      const std::size_t first = module_.arguments.size();
      declare_array(result, Form::Array, declared);
      for (loop::Argument& argument : std::span(module_.arguments).subspan(first)) {
        argument.is_scalar_result = result.shape.empty();
      }
    }
    return declared;
  }

  void declare_array(const Container& container, Form form,
                     std::vector<loop::Parameter>& declared) {
    const Addressing& addressing = flattener_.declare(container);
    const bool is_whole = container.layout.complex == ComplexLayout::Interleaved;
    for (std::size_t i = 0; i < addressing.arrays().size(); ++i) {
      const Container& array = addressing.arrays()[i];
      module_.arguments.push_back({array.name, is_whole ? container.type : array.type, form});
      declared.push_back(translator_.declare(array, form));
      for (const std::string& stride : addressing.strides()[i]) {
        module_.arguments.push_back({stride, Type::Int64, Form::Value});
        declared.push_back(translator_.declare({stride, Type::Int64}, Form::Value, true));
      }
      if (!addressing.strides()[i].empty()) {
        unit_strides_.emplace(addressing.strides()[i].back(), 1);
      }
    }
  }

  const Program* program_;
  const Options* options_;
  loop::Module module_;
  Names names_;
  Expr thread_limit_;
  Substitution unit_strides_; // the last of each strided parameter
  Flattener flattener_;
  loop::Translator translator_;
};

} // namespace

loop::Module lower(const Program& program, const Options& options) {
  return Lowering(options.machine.gpu ? gpu::with_tables_in_setup(program) : program, options)
      .lower();
}

} // namespace weir::codegen
