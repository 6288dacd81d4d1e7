#include "driver/runner.hpp"

namespace weir::driver {
namespace {

class InterpretingRunner final : public Runner {
public:
  InterpretingRunner(std::shared_ptr<const ir::Program> program, ir::MapOrder order,
                     const Signature& signature, Extents sizes)
      : program_(std::move(program)), order_(order), signature_(&signature) {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      sizes_.symbols[signature.sizes[i]] = ir::Scalar::of_integer(sizes[i]);
    }
  }

  void run(std::span<const View> arguments, std::span<const View> results,
           Stream /*stream*/) override {
    ir::Environment environment = sizes_;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      copy_in(signature_->arguments[i], arguments[i], environment);
    }
    ir::interpret(*program_, environment, order_);
    copy_out(environment, signature_->arguments, arguments);
    copy_out(environment, signature_->results, results);
  }

private:
  static void copy_in(const Slot& slot, const View& argument, ir::Environment& environment) {
    if (slot.kind == Slot::Kind::Array) {
      store_part(slot, argument, environment);
    } else {
      environment.symbols[slot.name] = scalar_for(slot, argument);
    }
  }

  static void copy_out(ir::Environment& environment, const std::vector<Slot>& slots,
                       std::span<const View> views) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].written) {
        copy(PartView(slots[i], environment.arrays.at(slots[i].container.name)).view(), views[i]);
      }
    }
  }

  std::shared_ptr<const ir::Program> program_;
  ir::MapOrder order_;
  const Signature* signature_;
  ir::Environment sizes_;
};

} // namespace

Engine interpreting_engine(ir::Program program, ir::MapOrder order) {
  return [shared = std::make_shared<const ir::Program>(std::move(program)),
          order](const Signature& signature, Extents sizes) {
    return std::make_unique<InterpretingRunner>(shared, order, signature, sizes);
  };
}

} // namespace weir::driver
