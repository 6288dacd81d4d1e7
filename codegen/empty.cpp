#include "ir/analysis/footprint.hpp"
#include "ir/cursor.hpp"
