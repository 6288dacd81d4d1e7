// Reads JSON that cannot be trusted: every complaint is an InputError that names the place.
#pragma once

#include "ir/diagnostic.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace weir::ir {

/// A value, or a member that is absent, with the path to it. It refers to its document.
class JsonField {
public:
  JsonField(const std::string& file, const nlohmann::json* value, std::string path);

  bool is_present() const { return value_ != nullptr; }
  bool is_text() const;
  /// Refuses an absent member.
  const JsonField& required() const;

  /// A member of an object. An absent object has no members.
  JsonField operator[](std::string_view key) const;
  /// Refuses other members, since a misspelt one would change the meaning unnoticed.
  void allow(std::initializer_list<std::string_view> keys) const;
  /// The elements of an array; none if it is absent.
  std::vector<JsonField> items() const;

  const std::string& text() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  /// False if it is absent.
  bool flag() const;

  /// With `text`, also shows it with a caret under `column`.
  [[noreturn]] void refuse(std::string_view message, std::string_view text = {},
                           int column = 1) const;

private:
  void expect(bool holds, std::string_view what) const;

  const std::string* file_;
  const nlohmann::json* value_;
  std::string path_;
};

class JsonDocument {
public:
  /// Refuses what is not JSON, or is too large or too deep.
  explicit JsonDocument(const SourceFile& file);

  JsonField root() const { return {name_, value_.get(), ""}; }

private:
  std::string name_;
  std::shared_ptr<const nlohmann::json> value_;
};

} // namespace weir::ir
