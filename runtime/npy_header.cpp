#include "runtime/npy_header.hpp"

#include "ir/diagnostic.hpp"
#include "ir/limits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <set>

namespace weir::runtime {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

/// A `descr` such as "<f8" is a byte order, the letter of a kind, and a size in bytes.
struct Kind {
  char letter;
  std::string_view name;
  bool named_with_bits;
};

constexpr auto kinds = std::to_array<Kind>({
    {'b', "bool", false},
    {'i', "int", true},
    {'u', "uint", true},
    {'f', "float", true},
    {'c', "complex", true},
    {'U', "str", false},
    {'S', "bytes", false},
    {'O', "object", false},
    {'V', "void", false},
    {'M', "datetime64", false},
    {'m', "timedelta64", false},
});

std::string descr_of(ir::Type type) {
  const Kind& kind = *std::ranges::find_if(
      kinds, [&](const Kind& each) { return ir::name(type).starts_with(each.name); });
  return fmt::format("{}{}{}", ir::bytes(type) == 1 ? '|' : native_order, kind.letter,
                     ir::bytes(type));
}

/// NumPy's name for a `descr` without its byte order, or else nothing.
std::string type_name(std::string_view code) {
  const auto* kind = std::ranges::find(kinds, code.empty() ? '\0' : code[0], &Kind::letter);
  if (kind == kinds.end()) {
    return {};
  }
  std::uint16_t size = 0;
  std::from_chars(code.data() + 1, code.data() + code.size(), size);
  return kind->named_with_bits ? fmt::format("{}{}", kind->name, 8 * size)
                               : std::string(kind->name);
}

ir::Type type_of(std::string_view descr) {
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const std::string_view code = descr.substr(has_order ? 1 : 0);
  const std::string name = type_name(code);
  const std::optional<ir::Type> type = ir::type_named(name);
  if (!type || descr_of(*type).substr(1) != code) {
    throw ir::InputError(fmt::format("its element type {}{:?} is not supported",
                                     name.empty() ? name : name + ' ', descr.substr(0, 32)));
  }
  return *type;
}

class Parser {
public:
  explicit Parser(std::string_view text) : rest_(text) {}

  NpyHeader dictionary() {
    NpyHeader header;
    std::set<std::string_view> keys;
    sequence("{", "}", [&] {
      const std::string_view key = string();
      keys.insert(key);
      expect(":");
      value(key, header);
    });
    skip_space();
    if (keys.size() != 3 || !rest_.empty()) {
      damaged("'descr', 'fortran_order' and 'shape', and no more");
    }
    return header;
  }

private:
  void value(std::string_view key, NpyHeader& header) {
    if (key == "descr") {
      if (accept("[") || accept("(")) {
        throw ir::InputError("its structured element type is not supported");
      }
      const std::string_view descr = string();
      header.type = type_of(descr);
      header.swapped = descr.starts_with(foreign_order);
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!header.fortran_order && !accept("False")) {
        damaged("True or False");
      }
    } else if (key == "shape") {
      header.shape = shape();
    } else {
      damaged("'descr', 'fortran_order' or 'shape'");
    }
  }

  std::vector<std::int64_t> shape() {
    std::vector<std::int64_t> extents;
    sequence("(", ")", [&] { extents.push_back(extent()); });
    if (extents.size() > ir::limits::rank) {
      throw ir::InputError(
          fmt::format("its rank, {}, is past the limit of {}", extents.size(), ir::limits::rank));
    }
    return extents;
  }

  std::int64_t extent() {
    skip_space();
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc() || number < 0) {
      damaged("a size from 0 to 2**63 - 1");
    }
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L"); // from Python 2
    return number;
  }

  std::string_view string() {
    const bool single = accept("'");
    const bool opened = single || accept("\"");
    const std::size_t end = rest_.find(single ? '\'' : '"');
    if (!opened || end == std::string_view::npos) {
      damaged("a string");
    }
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  template <typename Item>
  void sequence(std::string_view open, std::string_view close, Item item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) {
        expect(close);
        return;
      }
    }
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
  }

  bool accept(std::string_view token) {
    skip_space();
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      damaged(fmt::format("'{}'", token));
    }
  }

  [[noreturn]] static void damaged(std::string_view expected) {
    throw ir::InputError(fmt::format("its header is damaged: expected {}", expected));
  }

  std::string_view rest_;
};

} // namespace

NpyHeader parse_npy_header(std::string_view text) {
  return Parser(text).dictionary();
}

std::string format_npy_header(ir::Type type, const std::vector<std::int64_t>& shape) {
  // NumPy leaves room for the first extent to grow in place.
  constexpr std::size_t most_digits = 21;
  const std::size_t room = shape.empty() ? 0 : most_digits - std::to_string(shape[0]).size();
  return fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}{}",
                     descr_of(type), fmt::join(shape, ", "), shape.size() == 1 ? "," : "",
                     std::string(room, ' '));
}

} // namespace weir::runtime
