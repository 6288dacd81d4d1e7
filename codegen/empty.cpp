#include "ir/graph.hpp"
