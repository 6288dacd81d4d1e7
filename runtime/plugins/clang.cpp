#include "runtime/plugins/interface.hpp"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/thread.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>
#include <optional>

/// Some builds of Clang call Polly, which no flag of ours enables and which is large.
// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage)
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder&) {}};
}

namespace weir::runtime::plugins {
namespace {

constexpr const char* source_name = "/kernel.cpp";

/// Leaves out the machine scheduler for one compilation, which its flag cannot do.
class KeepOrder final : public llvm::OptPassGate {
public:
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef /*unit*/) override {
    return pass != "Machine Instruction Scheduler";
  }
};

std::shared_ptr<clang::CompilerInvocation> parse_flags(const std::vector<std::string>& flags,
                                                       clang::CreateInvocationOptions options) {
  const std::string target = "--target=" + llvm::sys::getProcessTriple();
  std::vector<const char*> arguments{"clang++", target.c_str(), "-nostdinc", source_name};
  for (const std::string& flag : flags) {
    arguments.push_back(flag.c_str());
  }
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, std::move(options));
  if (invocation) {
    // The driver expects the process to end, and would have nothing freed.
    invocation->getFrontendOpts().DisableFree = false;
    invocation->getCodeGenOpts().DisableFree = false;
  }
  return invocation;
}

Object compile(const std::string& source, const std::vector<std::string>& flags) {
  // With no view of the disk, Clang spends no time looking for toolchains and their settings.
  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile(source_name, 0, llvm::MemoryBuffer::getMemBuffer(source));

  std::string errors;
  llvm::raw_string_ostream log(errors);
  const auto style = llvm::makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  clang::TextDiagnosticPrinter printer(log, style.get());

  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(style.get(), &printer, false);
  options.VFS = files;
  const auto invocation = parse_flags(flags, options);
  if (!invocation) {
    return {{}, errors};
  }

  llvm::SmallString<0> object;
  clang::CompilerInstance compiler;
  compiler.setInvocation(invocation);
  compiler.createDiagnostics(&printer, false);
  compiler.createFileManager(files);
  compiler.setVerboseOutputStream(log);
  compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(object));
  KeepOrder gate;
  llvm::LLVMContext context;
  if (source.starts_with("#pragma weir keep_order\n") &&
      invocation->getTargetOpts().Triple.starts_with("x86")) {
    context.setOptPassGate(gate);
  }
  clang::EmitObjAction action(&context);
  const bool succeeded = compiler.ExecuteAction(action);
  return {succeeded ? std::string(object) : std::string(), errors};
}

} // namespace

void weir_plugin_compile(const std::string& source, const std::vector<std::string>& flags,
                         Object& result) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
  });
  // Clang recurses deeply, and the caller's stack may be small.
  const std::optional<unsigned> stack_bytes = 32U << 20U;
  llvm::thread(stack_bytes, [&] { result = compile(source, flags); }).join();
}

} // namespace weir::runtime::plugins
