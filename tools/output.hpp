// The files that a command writes: all of them or none, and never over one of its inputs.
#pragma once

#include "driver/workload.hpp"
#include "runtime/files.hpp"
#include "tools/request.hpp"

#include <filesystem>

namespace weir::tools {

struct OutputFile {
  std::filesystem::path path;
  std::string content;
};

/// Throws InputError if writing there would replace one of the request's inputs.
void protect_inputs(const Request& request, const std::filesystem::path& output);

/// Neither need exist yet.
bool is_same_place(const std::filesystem::path& a, const std::filesystem::path& b);

void commit(std::vector<runtime::PendingFile>& files);

void write_files(const Request& request, const std::vector<OutputFile>& files);

/// Refuses, before a long run rather than after it, outputs that would replace an input.
void check_array_paths(const Request& request, const driver::Signature& signature);

/// Writes NAME.npy for each output, in the request's folder, which is made if need be.
void write_arrays(const Request& request, const std::vector<driver::Output>& outputs);

} // namespace weir::tools
