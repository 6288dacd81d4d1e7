// The files of `page/`, which the build joins into one text.
#pragma once

#include <string_view>

namespace weir::viewer {

/// The page's script follows its data, so these two texts go around it.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

} // namespace weir::viewer
