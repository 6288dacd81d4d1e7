// Python's operators, on values of every kind.
#pragma once

#include "frontend/library/value.hpp"

namespace weir::frontend {

Value unary(Builder& builder, std::string_view symbol, const Value& operand);
Outcome binary(Builder& builder, std::string_view symbol, const Value& a, const Value& b);
Value compare(Builder& builder, std::string_view symbol, const Value& a, const Value& b);

/// `base[index]`. A single element is a view of rank 0 if `as_place`, else a number.
Value index_into(Builder& builder, const Value& base, const Value& index, const std::string& name,
                 bool as_place);

} // namespace weir::frontend
