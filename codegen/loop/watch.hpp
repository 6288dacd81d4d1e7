// What a profile needs of a module: calls to a watcher, and a list of what lowering has done.
//
// A statement is *for* a line of the watched file if its origin is on that line, or else if the
// statement around it is for that line.
#pragma once

#include "codegen/codegen.hpp"
#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::loop {

/// The module, whose `run` tells the watcher whenever it turns to another line, and starts threads.
Module watched(Module module, const ir::SourceFile* file);

/// Those of `run`, and of all that it spawns or launches.
std::vector<Trait> traits_of(const Module& module, const ir::SourceFile* file);

} // namespace weir::codegen::loop
