// Takes any bytes as each kind of file that Weir parses, and as far as a user would take that file.
#pragma once

#include <span>
#include <string_view>

namespace weir::test {

struct Reader {
  std::string_view name;
  /// May throw InputError. Anything else that goes wrong is a bug.
  void (*read)(std::string_view bytes);
};

std::span<const Reader> readers();

} // namespace weir::test
