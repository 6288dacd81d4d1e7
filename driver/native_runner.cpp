#include "driver/runner.hpp"
#include "ir/misfit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <complex>

namespace weir::driver {
namespace {

using Create = std::function<int(void** state, const std::int64_t* sizes, std::int64_t* detail)>;

struct EntryPoints {
  runtime::Module module;
  Create create;
  int (*run)(void* state, void* const* arguments, std::int64_t* detail);
  void (*destroy)(void* state);
  const char* (*error)(int code);
};

/// The bytes that could not be allocated, and the value and the size of a misfit.
using Detail = std::array<std::int64_t, 3>;
constexpr Detail no_detail{-1, 0, -1};

/// How one argument reaches the generated code.
struct Passage {
  enum class Way : std::uint8_t { Direct, Converted, Staged };

  Way way = Way::Direct;
  std::size_t position = 0; // among the pointers
  Shape strides{};
  std::complex<double> scalar{}; // room for a value of any type
  ir::Array staging{};
};

class NativeRunner final : public Runner {
public:
  NativeRunner(EntryPoints code, const Signature& signature, Extents sizes)
      : code_(std::move(code)), signature_(&signature) {
    Detail detail = no_detail;
    if (const int status = code_.create(&state_, sizes.data(), detail.data()); status != 0) {
      fail(status, detail);
    }
  }
  NativeRunner(const NativeRunner&) = delete;
  NativeRunner& operator=(const NativeRunner&) = delete;
  ~NativeRunner() override { code_.destroy(state_); }

  void prepare(std::span<const View> arguments) override {
    const std::vector<Slot>& slots = signature_->arguments;
    passages_.assign(slots.size() - std::ranges::count(slots, Slot::Kind::Size, &Slot::kind), {});
    pointers_.clear();
    direct_.clear();
    for (std::size_t i = 0; i < passages_.size(); ++i) {
      plan(passages_[i], slots[i], arguments[i]);
      if (passages_[i].way == Passage::Way::Direct) {
        direct_.emplace_back(i, passages_[i].position);
      }
    }
    pointers_.resize(pointers_.size() + signature_->results.size());
  }

  void run(std::span<const View> arguments, std::span<const View> results,
           Stream /*stream*/) override {
    for (const auto& [argument, position] : direct_) {
      pointers_[position] = arguments[argument].data;
    }
    const bool has_detours = direct_.size() != passages_.size();
    if (has_detours) {
      bring_in(arguments);
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      pointers_[pointers_.size() - results.size() + i] = results[i].data;
    }
    Detail detail = no_detail;
    if (const int status = code_.run(state_, pointers_.data(), detail.data()); status != 0) {
      fail(status, detail);
    }
    if (has_detours) {
      take_out(arguments);
    }
  }

private:
  void bring_in(std::span<const View> arguments) {
    for (std::size_t i = 0; i < passages_.size(); ++i) {
      Passage& passage = passages_[i];
      if (passage.way == Passage::Way::Converted) {
        scalar_for(signature_->arguments[i], arguments[i]).store(&passage.scalar);
      } else if (passage.way == Passage::Way::Staged) {
        copy(arguments[i], view_of(passage.staging));
      }
    }
  }

  void take_out(std::span<const View> arguments) {
    for (std::size_t i = 0; i < passages_.size(); ++i) {
      if (passages_[i].way == Passage::Way::Staged && signature_->arguments[i].written) {
        copy(view_of(passages_[i].staging), arguments[i]);
      }
    }
  }

  void plan(Passage& passage, const Slot& slot, const View& argument) {
    passage.position = pointers_.size();
    pointers_.push_back(nullptr);
    if (slot.container.layout.strided) {
      passage.strides = strides_of(argument);
      for (std::int64_t& stride : passage.strides) {
        pointers_.push_back(&stride);
      }
    } else if (argument.type != slot.type) {
      passage.way = Passage::Way::Converted;
      pointers_[passage.position] = &passage.scalar;
    } else if (!is_dense(argument)) {
      passage.way = Passage::Way::Staged;
      passage.staging = ir::Array::zeros(slot.type, {argument.shape.begin(), argument.shape.end()},
                                         "a dense copy of " + slot.name);
      pointers_[passage.position] = passage.staging.data.data();
    }
  }

  [[noreturn]] void fail(int status, const Detail& detail) const {
    std::string text = code_.error(status);
    if (const auto [bytes, value, size] = detail; detail != no_detail) {
      text.insert(std::min(text.find('\n'), text.size()),
                  bytes >= 0 ? fmt::format(" ({} bytes)", bytes)
                             : ir::misfit_text(std::to_string(value), std::to_string(size)));
    }
    throw ir::InputError::rendered(text);
  }

  EntryPoints code_;
  const Signature* signature_;
  void* state_ = nullptr;
  std::vector<Passage> passages_;
  std::vector<void*> pointers_;
  /// Each argument that is passed as it is, and its position among the pointers.
  std::vector<std::pair<std::size_t, std::size_t>> direct_;
};

Create creator(const runtime::Module& module, const runtime::gpu::Calls* calls) {
  if (calls == nullptr) {
    return module.function<int(void**, const std::int64_t*, std::int64_t*)>("weir_create");
  }
  auto* create =
      module.function<int(void**, const std::int64_t*, std::int64_t*, const runtime::gpu::Calls*)>(
          "weir_create");
  return [create, calls](void** state, const std::int64_t* sizes, std::int64_t* detail) {
    return create(state, sizes, detail, calls);
  };
}

} // namespace

Engine native_engine(const runtime::Module& module, const runtime::gpu::Calls* calls) {
  const EntryPoints code{module, creator(module, calls),
                         module.function<int(void*, void* const*, std::int64_t*)>("weir_run"),
                         module.function<void(void*)>("weir_destroy"),
                         module.function<const char*(int)>("weir_error")};
  return [code](const Signature& signature, Extents sizes) {
    return std::make_unique<NativeRunner>(code, signature, sizes);
  };
}

} // namespace weir::driver
