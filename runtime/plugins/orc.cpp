#include "runtime/plugins/interface.hpp"

#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectFileInterface.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/Support/Process.h>
#include <llvm/TargetParser/Host.h>

namespace weir::runtime::plugins {
namespace {

namespace orc = llvm::orc;

class HostSymbols : public orc::DefinitionGenerator {
public:
  explicit HostSymbols(Resolver resolve) : resolve_(std::move(resolve)) {}

  llvm::Error tryToGenerate(orc::LookupState& /*state*/, orc::LookupKind /*kind*/,
                            orc::JITDylib& library, orc::JITDylibLookupFlags /*flags*/,
                            const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted) {
      if (void* address = resolve_((*name).str())) {
        found[name] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
      }
    }
    return library.define(orc::absoluteSymbols(std::move(found)));
  }

private:
  Resolver resolve_;
};

std::unique_ptr<orc::ExecutorProcessControl> this_process() {
  return std::make_unique<orc::SelfExecutorProcessControl>(
      std::make_shared<orc::SymbolStringPool>(), std::make_unique<orc::InPlaceTaskDispatcher>(),
      llvm::Triple(llvm::sys::getProcessTriple()), llvm::sys::Process::getPageSizeEstimate(),
      nullptr);
}

/// Each object has a session to itself, so objects share no lock and leave nothing behind.
class Session {
public:
  Session() {
    session_.setErrorReporter([this](llvm::Error error) { report(std::move(error)); });
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { llvm::consumeError(session_.endSession()); }

  /// Links at once, and returns what the object exports.
  llvm::Expected<orc::SymbolMap> link(const std::string& bytes, const Resolver& resolve) {
    auto object = llvm::MemoryBuffer::getMemBufferCopy(bytes, "kernel");
    auto interface = orc::getObjectFileInterface(session_, *object);
    if (!interface) {
      return interface.takeError();
    }
    orc::SymbolLookupSet exports;
    for (const auto& [name, flags] : interface->SymbolFlags) {
      if (flags.isExported()) {
        exports.add(name);
      }
    }
    orc::JITDylib& library = session_.createBareJITDylib("kernel");
    library.addGenerator(std::make_unique<HostSymbols>(resolve));
    if (llvm::Error error = layer_.add(library, std::move(object), std::move(*interface))) {
      return error;
    }
    return session_.lookup(orc::makeJITDylibSearchOrder(&library), std::move(exports));
  }

  void report(llvm::Error error) { errors_ += llvm::toString(std::move(error)) + '\n'; }
  const std::string& errors() const { return errors_; }

private:
  std::string errors_;
  orc::ExecutionSession session_{this_process()};
  orc::ObjectLinkingLayer layer_{session_};
};

} // namespace

void weir_plugin_link(const std::string& object, const Resolver& resolve, Linked& result) {
  const auto session = std::make_shared<Session>();
  auto symbols = session->link(object, resolve);
  if (!symbols) {
    session->report(symbols.takeError());
    result.errors = session->errors();
    return;
  }
  for (const auto& [name, symbol] : *symbols) {
    result.symbols.emplace((*name).str(), symbol.getAddress().toPtr<void*>());
  }
  result.memory = session;
}

} // namespace weir::runtime::plugins
