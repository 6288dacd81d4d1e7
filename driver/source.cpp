#include "driver/source.hpp"

#include "ir/analysis/safety.hpp"
#include "ir/format/json.hpp"
#include "ir/limits.hpp"
#include "ir/specialise.hpp"
#include "runtime/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace weir::driver {
namespace {

bool is_graph(const ir::SourceFile& file) {
  constexpr std::string_view blanks_and_bom = " \t\r\n\xEF\xBB\xBF";
  const std::size_t first = file.text.find_first_not_of(blanks_and_bom);
  return file.name.ends_with(".json") || (first != std::string::npos && file.text[first] == '{');
}

ir::Program with_sizes(const ir::Program& program, const Sizes& sizes) {
  for (const auto& [name, value] : sizes) {
    if (std::ranges::count(program.sizes, name) == 0) {
      throw ir::InputError(fmt::format(
          "{} has no size {}; {}", program.name, name,
          program.sizes.empty() ? "all its sizes are fixed"
                                : fmt::format("it has {}", fmt::join(program.sizes, ", "))));
    }
    if (value < 0) {
      throw ir::InputError(fmt::format("size {} cannot be negative, but is {}", name, value));
    }
  }
  return sizes.empty() ? program : ir::keep_safe(ir::fix_sizes(program, sizes));
}

} // namespace

Source source_of(ir::SourceFile file, std::string entry) {
  if (!is_graph(file)) {
    return {KernelText{std::move(file), std::move(entry)}};
  }
  ir::Program program = ir::from_json(file);
  if (!entry.empty() && entry != program.name) {
    throw ir::InputError(
        fmt::format("{} is the graph of {}, and has no entry {}", file.name, program.name, entry));
  }
  return {std::move(program)};
}

std::pair<std::string, std::string> split_entry(const std::string& path) {
  const std::size_t colon = path.find_last_of(":/");
  std::error_code ignored;
  if (colon == std::string::npos || path[colon] != ':' || std::filesystem::exists(path, ignored)) {
    return {path, ""};
  }
  return {path.substr(0, colon), path.substr(colon + 1)};
}

Source load_source(const std::string& path) {
  const auto [file, entry] = split_entry(path);
  // One byte past the larger limit is enough for either reader to refuse the file.
  return source_of({file, runtime::read_file(file, ir::limits::json_bytes + 1)}, entry);
}

std::vector<frontend::ParameterSummary> declared_parameters(const Source& source) {
  const auto* text = std::get_if<KernelText>(&source.content);
  if (text == nullptr) {
    return {};
  }
  return frontend::parameters(text->file, {text->entry});
}

std::vector<frontend::ParameterSummary> open_parameters(const Source& source) {
  std::vector<frontend::ParameterSummary> all = declared_parameters(source);
  if (std::ranges::all_of(all, &frontend::ParameterSummary::annotated)) {
    all.clear();
  }
  return all;
}

frontend::ArgumentType type_of(const View& argument) {
  frontend::ArgumentType type{argument.type, argument.weak, !argument.shape.empty()};
  for (const std::int64_t extent : argument.shape) {
    type.unit_dimensions.push_back(extent == 1);
  }
  return type;
}

ir::Program build_graph(const Source& source, const ArgumentTypes& types) {
  if (const auto* text = std::get_if<KernelText>(&source.content)) {
    return frontend::parse(text->file, {text->entry, source.sizes, types});
  }
  return with_sizes(std::get<ir::Program>(source.content), source.sizes);
}

} // namespace weir::driver
