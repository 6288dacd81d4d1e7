// What the two LLVM plugins export. They are apart so that cached code loads without a compiler.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace weir::runtime::plugins {

struct Object {
  std::string bytes; // empty after an error
  std::string errors;
};

struct Linked {
  std::map<std::string, void*> symbols;
  std::shared_ptr<void> memory; // null after an error
  std::string errors;
};

/// Gives the address of a symbol that the object needs, or null. It must not throw.
using Resolver = std::function<void*(const std::string&)>;

extern "C" {

/// In the `clang` plugin. Compiles C++ that includes no header, given the flags of a command line.
void weir_plugin_compile(const std::string& source, const std::vector<std::string>& flags,
                         Object& result);

/// In the `orc` plugin. Links an object file into this process.
void weir_plugin_link(const std::string& object, const Resolver& resolve, Linked& result);
}

} // namespace weir::runtime::plugins
