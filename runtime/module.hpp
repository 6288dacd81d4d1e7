// Machine code loaded into this process.
#pragma once

#include <functional>
#include <string>
#include <utility>

namespace weir::runtime {

/// Copies share the code, which is unloaded with the last of them.
class Module {
public:
  /// Gives a symbol's address, or null. It owns the code.
  using Lookup = std::function<void*(const std::string&)>;

  explicit Module(Lookup lookup) : lookup_(std::move(lookup)) {}

  /// The address of an `extern "C"` symbol. Throws InternalError if there is none.
  void* symbol(const std::string& name) const;

  /// As in `module.function<int(void*)>("run")`.
  template <typename Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

private:
  Lookup lookup_;
};

} // namespace weir::runtime
