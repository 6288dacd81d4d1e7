#include "ir/format/json_field.hpp"

#include "ir/expr_text.hpp"
#include "ir/validate.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace weir::ir {
namespace {

/// A node, its block and a state around it take this many brackets for each level of a graph.
constexpr std::size_t brackets_per_level = 5;
/// More than a graph within the other limits has. The parser takes up to 150 bytes for each.
constexpr std::size_t most_values = 5'000'000;
constexpr std::size_t longest_quotation = 160;

std::shared_ptr<const SourceFile> file_with(std::string name, std::string_view text) {
  return std::make_shared<const SourceFile>(SourceFile{std::move(name), std::string(text)});
}

Location location_at(const SourceFile& file, std::size_t offset) {
  const std::string_view before = std::string_view(file.text).substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto characters =
      std::ranges::count_if(line, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
  return {file_with(file.name, file.text), static_cast<int>(std::ranges::count(before, '\n') + 1),
          static_cast<int>(characters + 1)};
}

/// Runs before the parser, which would build every level and every item of a file full of brackets.
void check_extent(const SourceFile& file) {
  std::size_t depth = 0;
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < file.text.size(); ++at) {
    const char byte = file.text[at];
    if (in_string) {
      at += byte == '\\' ? 1 : 0;
      in_string = byte != '"';
    } else if (byte == '"') {
      in_string = true;
    } else if (byte == ']' || byte == '}') {
      depth -= depth > 0 ? 1 : 0;
    } else if (byte == '[' || byte == '{' || byte == ',') {
      depth += byte == ',' ? 0 : 1;
      if (depth > brackets_per_level * (graph_nesting + 2)) {
        throw InputError(location_at(file, at), too_deep_message());
      }
      if (++values > most_values) {
        throw InputError(location_at(file, at),
                         fmt::format("the graph exceeds the limit of {} JSON values", most_values));
      }
    }
  }
}

/// The library's message, without its code, its position and its copy of the text.
std::string_view cause_of(const nlohmann::json::exception& error) {
  std::string_view cause = error.what();
  cause = cause.substr(0, cause.find("; last read"));
  const std::size_t dash = cause.find(" - ");
  cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find(' ') + 1);
  return cause.substr(0, longest_quotation);
}

} // namespace

JsonDocument::JsonDocument(const SourceFile& file) : name_(file.name) {
  if (file.text.size() > limits::json_bytes) {
    root().refuse(fmt::format("the graph exceeds the limit of {} MiB", limits::json_bytes >> 20U));
  }
  check_extent(file);
  try {
    value_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(file.text));
  } catch (const nlohmann::json::parse_error& error) {
    throw InputError(location_at(file, error.byte - 1),
                     fmt::format("invalid JSON: {}", cause_of(error)));
  } catch (const nlohmann::json::exception& error) {
    root().refuse(fmt::format("invalid JSON: {}", cause_of(error)));
  }
}

JsonField::JsonField(const std::string& file, const nlohmann::json* value, std::string path)
    : file_(&file), value_(value), path_(std::move(path)) {}

bool JsonField::is_text() const {
  return is_present() && value_->is_string();
}

const JsonField& JsonField::required() const {
  if (!is_present()) {
    refuse("this member is missing");
  }
  return *this;
}

JsonField JsonField::operator[](std::string_view key) const {
  const nlohmann::json* member = nullptr;
  if (is_present()) {
    expect(value_->is_object(), "an object");
    const auto found = value_->find(key);
    member = found == value_->end() ? nullptr : &*found;
  }
  return {*file_, member, fmt::format("{}/{}", path_, key)};
}

void JsonField::allow(std::initializer_list<std::string_view> keys) const {
  if (!is_present()) {
    return;
  }
  expect(value_->is_object(), "an object");
  for (const auto& member : value_->items()) {
    if (std::ranges::find(keys, member.key()) == keys.end()) {
      refuse("unknown member " + string_literal(member.key().substr(0, longest_quotation)));
    }
  }
}

std::vector<JsonField> JsonField::items() const {
  std::vector<JsonField> result;
  if (is_present()) {
    expect(value_->is_array(), "an array");
    // This also bounds the memory that the paths take.
    if (value_->size() > limits::operations) {
      refuse(fmt::format("the program exceeds the limit of {} operations", limits::operations));
    }
    for (const nlohmann::json& item : *value_) {
      result.emplace_back(*file_, &item, fmt::format("{}/{}", path_, result.size()));
    }
  }
  return result;
}

const std::string& JsonField::text() const {
  expect(required().is_text(), "a string");
  return value_->get_ref<const std::string&>();
}

std::int64_t JsonField::integer(std::int64_t least, std::int64_t most) const {
  expect(required().value_->is_number_integer(), "an integer");
  const auto number = value_->get<std::int64_t>();
  expect(number >= least && number <= most,
         most == INT64_MAX ? fmt::format("an integer of at least {}", least)
                           : fmt::format("an integer from {} to {}", least, most));
  return number;
}

bool JsonField::flag() const {
  expect(!is_present() || value_->is_boolean(), "true or false");
  return is_present() && value_->get<bool>();
}

void JsonField::expect(bool holds, std::string_view what) const {
  if (!holds) {
    refuse(fmt::format("expected {}", what));
  }
}

void JsonField::refuse(std::string_view message, std::string_view text, int column) const {
  std::string placed = path_.empty() ? std::string(message) : fmt::format("{}: {}", path_, message);
  if (!text.empty()) {
    const std::string shown = render_error({file_with("", text), 1, column}, "");
    placed += shown.substr(std::min(shown.find('\n'), shown.size()));
  }
  throw InputError({file_with(*file_, ""), 0, 0}, placed);
}

} // namespace weir::ir
