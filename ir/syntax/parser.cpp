#include "ir/syntax/parser.hpp"

#include "ir/limits.hpp"
#include "ir/syntax/token_reader.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace weir::ir::syntax {
namespace {

Suite read_suite(TokenReader& in);

bool at_line_end(const TokenReader& in) {
  return in.at(Token::Kind::Newline) || in.at(Token::Kind::End);
}

bool at_any(const TokenReader& in, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return in.at(word); });
}

void check_target(const Expression& target) {
  using enum Expression::Kind;
  if (target.kind == Tuple || target.kind == List || target.kind == Starred) {
    std::ranges::for_each(target.operands, check_target);
  } else if (target.kind != Name && target.kind != Subscript && target.kind != Attribute) {
    throw InputError(target.location, "invalid syntax: cannot assign to this expression");
  }
}

std::string read_path(TokenReader& in) {
  std::string path = in.name();
  while (in.accept(".")) {
    path += "." + in.name();
  }
  return path;
}

Import read_import(TokenReader& in) {
  Import result;
  do {
    const std::string path = read_path(in);
    const std::string package = path.substr(0, path.find('.'));
    result.aliases.push_back(in.accept("as") ? Import::Alias{in.name(), path}
                                             : Import::Alias{package, package});
  } while (in.accept(","));
  return result;
}

Import read_import_from(TokenReader& in) {
  std::string path;
  while (in.at(".") || in.at("...")) {
    path += in.take().text;
  }
  path += in.at("import") ? "" : read_path(in);
  in.expect("import");
  if (in.accept("*")) {
    return {{{"*", path}}};
  }
  Import result;
  const bool bracketed = in.accept("(");
  do {
    const std::string name = in.name();
    result.aliases.push_back(
        {in.accept("as") ? in.name() : name, fmt::format("{}.{}", path, name)});
  } while (in.accept(",") && !in.at(")"));
  if (bracketed) {
    in.expect(")");
  }
  return result;
}

bool at_augmented_assignment(const TokenReader& in) {
  return at_any(in,
                {"+=", "-=", "*=", "/=", "//=", "%=", "**=", "@=", "&=", "|=", "^=", "<<=", ">>="});
}

Statement::Kind read_assignment(TokenReader& in) {
  Assign assign{{}, read_expressions(in)};
  if (at_augmented_assignment(in)) {
    check_target(assign.value);
    std::string symbol = in.take().text;
    symbol.pop_back();
    return AugmentedAssign{std::move(assign.value), std::move(symbol), read_expressions(in)};
  }
  if (in.accept(":")) {
    check_target(assign.value);
    Expression annotation = read_expression(in);
    if (!in.at("=")) {
      return Declare{std::move(assign.value), std::move(annotation)};
    }
    assign.annotation = std::move(annotation);
  }
  while (in.accept("=")) {
    check_target(assign.value);
    assign.targets.push_back(std::move(assign.value));
    assign.value = read_expressions(in);
  }
  return assign;
}

Unsupported skip_simple_statement(TokenReader& in) {
  Unsupported result{fmt::format("'{}'", in.take().text), {}, {}};
  if (result.description == "'type'") {
    result.names.push_back(in.name());
  }
  while (!at_line_end(in) && !in.at(";")) {
    in.skip();
  }
  return result;
}

/// Deleting a name only frees its value, which a kernel does after the last use anyway.
Statement::Kind read_deletion(TokenReader& in) {
  const Expression targets = read_targets(in);
  const auto is_name = [](const Expression& target) {
    return target.kind == Expression::Kind::Name;
  };
  const bool are_names = targets.kind == Expression::Kind::Tuple
                             ? std::ranges::all_of(targets.operands, is_name)
                             : is_name(targets);
  return are_names ? Statement::Kind(Pass{}) : Unsupported{"'del' of an item", {}, {}};
}

Statement::Kind read_simple_statement(TokenReader& in) {
  if (in.accept("pass")) {
    return Pass{};
  }
  if (in.accept("break")) {
    return Break{};
  }
  if (in.accept("continue")) {
    return Continue{};
  }
  if (in.accept("return")) {
    return Return{at_expression(in) ? read_expressions(in) : Expression{}};
  }
  if (in.accept("assert")) {
    return Assert{read_expression(in), in.accept(",") ? read_expression(in) : Expression{}};
  }
  if (in.accept("del")) {
    return read_deletion(in);
  }
  if (in.accept("raise")) {
    Raise raise{at_expression(in) ? read_expression(in) : Expression{}};
    if (in.accept("from")) {
      read_expression(in);
    }
    return raise;
  }
  if (in.accept("import")) {
    return read_import(in);
  }
  if (in.accept("from")) {
    return read_import_from(in);
  }
  const bool type_alias = in.peek().text == "type" && in.peek(1).kind == Token::Kind::Name;
  if (type_alias || at_any(in, {"global", "nonlocal"})) {
    return skip_simple_statement(in);
  }
  return read_assignment(in);
}

void read_line(TokenReader& in, Suite& suite) {
  do {
    Location where = in.here();
    suite.push_back({read_simple_statement(in), std::move(where)});
  } while (in.accept(";") && !at_line_end(in));
  if (!in.accept(Token::Kind::Newline)) {
    in.expected("the end of the line");
  }
}

Suite read_else(TokenReader& in) {
  return in.accept("else") ? read_suite(in) : Suite{};
}

If read_if(TokenReader& in) {
  If result;
  do {
    result.branches.push_back({read_expression(in), read_suite(in)});
  } while (in.accept("elif"));
  result.otherwise = read_else(in);
  return result;
}

For read_for(TokenReader& in) {
  Expression target = read_targets(in);
  check_target(target);
  in.expect("in");
  return {std::move(target), read_expressions(in), read_suite(in), read_else(in)};
}

Parameter read_parameter(TokenReader& in, Parameter::Kind kind) {
  const Location where = in.here();
  Parameter parameter{in.name(), where, kind};
  if (in.accept(":")) {
    in.accept("*");
    parameter.annotation = read_expression(in);
  }
  if (in.accept("=")) {
    parameter.default_value = read_expression(in);
  }
  return parameter;
}

std::vector<Parameter> read_parameters(TokenReader& in) {
  std::vector<Parameter> parameters;
  auto kind = Parameter::Kind::Ordinary;
  in.expect("(");
  while (!in.accept(")")) {
    if (in.accept("/")) {
      for (Parameter& parameter : parameters) {
        parameter.kind = Parameter::Kind::PositionalOnly;
      }
    } else if (in.accept("**")) {
      parameters.push_back(read_parameter(in, Parameter::Kind::OtherKeywords));
    } else if (in.accept("*")) {
      kind = Parameter::Kind::KeywordOnly;
      if (!in.at(",")) {
        parameters.push_back(read_parameter(in, Parameter::Kind::Variadic));
      }
    } else {
      parameters.push_back(read_parameter(in, kind));
    }
    if (!in.at(")") && !in.accept(",")) {
      in.expected("',' or ')'");
    }
  }
  return parameters;
}

Function read_function(TokenReader& in, std::vector<Expression> decorators) {
  Function function{in.name(), std::move(decorators), {}, {}};
  if (in.at("[")) {
    in.skip();
  }
  function.parameters = read_parameters(in);
  if (in.accept("->")) {
    read_expression(in);
  }
  function.body = read_suite(in);
  return function;
}

/// Passes the header of a clause up to its colon, and notes the names that it binds.
void skip_header(TokenReader& in, std::vector<std::string>& names) {
  for (int open = 0, lambdas = 0; !at_line_end(in) && !(in.at(":") && open + lambdas == 0);) {
    open += in.bracket();
    lambdas += open == 0 ? int{in.at("lambda")} - int{in.at(":")} : 0;
    if (at_any(in, {"as", "class", "def", "for"}) && in.peek(1).kind == Token::Kind::Name) {
      names.push_back(in.peek(1).text);
    }
    in.take();
  }
}

Unsupported skip_compound_statement(TokenReader& in) {
  Unsupported result{fmt::format("'{}'", in.peek().text), {}, {}};
  const bool own_scope = in.at("class") || in.at("def", 1);
  do {
    skip_header(in, result.names);
    Suite body = read_suite(in);
    if (!own_scope) {
      std::ranges::move(body, std::back_inserter(result.body));
    }
  } while (at_any(in, {"except", "finally", "else"}));
  return result;
}

/// `match` and `case` are keywords only where they open a block.
bool at_match(const TokenReader& in) {
  if (!in.at(Token::Kind::Name) || (in.peek().text != "match" && in.peek().text != "case")) {
    return false;
  }
  int open = 0;
  for (std::size_t ahead = 1; in.peek(ahead).kind != Token::Kind::Newline; ++ahead) {
    open += in.bracket(ahead);
    if (open == 0 && (in.at(":", ahead) || in.at("=", ahead))) {
      return in.at(":", ahead) && ahead > 1;
    }
  }
  return false;
}

bool line_has(const TokenReader& in, std::string_view word) {
  for (std::size_t ahead = 0; in.peek(ahead).kind != Token::Kind::Newline; ++ahead) {
    if (in.at(word, ahead)) {
      return true;
    }
  }
  return false;
}

std::vector<Expression> read_decorators(TokenReader& in) {
  std::vector<Expression> decorators;
  while (in.accept("@")) {
    decorators.push_back(read_expression(in));
    if (!in.accept(Token::Kind::Newline) || !at_any(in, {"@", "def", "class", "async"})) {
      in.expected("'def' on the line after a decorator");
    }
  }
  return decorators;
}

void read_statement(TokenReader& in, Suite& suite) {
  std::vector<Expression> decorators = read_decorators(in);
  const Location where = in.here();
  if (in.accept("def")) {
    suite.push_back({read_function(in, std::move(decorators)), where});
  } else if (in.accept("if")) {
    suite.push_back({read_if(in), where});
  } else if (in.accept("while")) {
    suite.push_back({While{read_expression(in), read_suite(in), read_else(in)}, where});
  } else if (in.accept("for")) {
    suite.push_back({read_for(in), where});
  } else if (in.at("with") && !line_has(in, "as")) {
    in.take();
    suite.push_back({With{read_expressions(in), read_suite(in)}, where});
  } else if (at_any(in, {"class", "try", "with", "async"}) || at_match(in)) {
    suite.push_back({skip_compound_statement(in), where});
  } else if (in.at(Token::Kind::Indent)) {
    throw InputError(where, "unexpected indentation");
  } else {
    read_line(in, suite);
  }
}

Suite read_suite(TokenReader& in) {
  Suite suite;
  in.expect(":");
  if (!in.accept(Token::Kind::Newline)) {
    read_line(in, suite);
    return suite;
  }
  if (!in.accept(Token::Kind::Indent)) {
    in.expected("an indented block");
  }
  while (!in.accept(Token::Kind::Dedent)) {
    read_statement(in, suite);
  }
  return suite;
}

Expression read_sole_expression(TokenReader in) {
  in.accept(Token::Kind::Indent);
  Expression result = read_expressions(in);
  if (in.accept(Token::Kind::Newline)) {
    in.accept(Token::Kind::Dedent);
  }
  if (!in.at(Token::Kind::End)) {
    in.expected("the end of the expression");
  }
  return result;
}

} // namespace

std::shared_ptr<const SourceFile> normalise(const SourceFile& source) {
  if (source.text.size() > limits::source_bytes) {
    throw InputError(fmt::format("{} exceeds the limit of {} MiB on source", source.name,
                                 limits::source_bytes >> 20U));
  }
  std::string_view rest = source.text;
  rest.remove_prefix(rest.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  auto result = std::make_shared<SourceFile>(SourceFile{source.name, {}});
  Location where{result, 1, 1};
  while (!rest.empty()) {
    utf8proc_int32_t code = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                                        std::ssize(rest), &code);
    if (bytes <= 0 || code == 0) {
      throw InputError(where,
                       bytes > 0 ? "the text has a null byte" : "the text is not valid UTF-8");
    }
    const std::string_view character = rest.substr(0, static_cast<std::size_t>(bytes));
    const bool line_end = code == '\n' || code == '\r';
    result->text += line_end ? "\n" : character;
    where.line += line_end ? 1 : 0;
    where.column = line_end ? 1 : where.column + 1;
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : character.size());
  }
  return result;
}

Module parse_module(const SourceFile& source) {
  Module result{normalise(source), {}};
  TokenReader in(result.source, result.source->text);
  while (!in.at(Token::Kind::End)) {
    read_statement(in, result.body);
  }
  return result;
}

Expression parse_expression(const SourceFile& source) {
  const auto file = normalise(source);
  return read_sole_expression({file, file->text});
}

Expression parse_line(const std::shared_ptr<const SourceFile>& source, std::size_t offset,
                      int line) {
  const std::string_view rest = std::string_view(source->text).substr(offset);
  return read_sole_expression({source, rest.substr(0, rest.find('\n')), line});
}

} // namespace weir::ir::syntax
