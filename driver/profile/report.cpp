// A profile as JSON, and as text for a terminal.
#include "driver/number.hpp"
#include "driver/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace weir::driver {
namespace {

using Json = nlohmann::ordered_json;

std::string_view word_for(Remark::Kind kind) {
  constexpr std::array<std::string_view, 4> words{"serial", "scalar", "check", "atomic"};
  return words.at(static_cast<std::size_t>(kind));
}

std::string file_of(const ir::Location& location) {
  return location.file ? location.file->name : "";
}

Json or_null(const auto& optional) {
  return optional ? Json(*optional) : Json();
}

Json json_of(const ir::Location& location) {
  return {{"file", file_of(location)}, {"line", location.line}, {"column", location.column}};
}

Json json_of(const Roofline& roofline) {
  Json memories = Json::array();
  for (const Roofline::Memory& memory : roofline.memories) {
    memories.push_back({{"name", memory.name},
                        {"bytes", or_null(memory.bytes)},
                        {"bytes_per_second", memory.bytes_per_second}});
  }
  return {{"float32_per_second", roofline.float32_per_second},
          {"float64_per_second", roofline.float64_per_second},
          {"memories", memories},
          {"disturbed", roofline.is_disturbed}};
}

Json json_of(const MapProfile& map) {
  Json json{{"name", map.name}};
  json.update(json_of(map.location));
  json.update({{"runs", map.runs},
               {"seconds", map.seconds},
               {"share_of_time", map.share_of_time},
               {"bytes", map.bytes},
               {"exact", map.exact},
               {"operations", map.operations},
               {"memory", map.memory},
               {"peak_per_second", map.peak_per_second},
               {"bound",
                map.share_of_roofline ? Json(map.is_compute_bound ? "compute" : "memory") : Json()},
               {"share_of_roofline", or_null(map.share_of_roofline)}});
  return json;
}

Json json_of(const Remark& remark) {
  Json json{{"kind", word_for(remark.kind)}};
  json.update(json_of(remark.location));
  json.update({{"loop", remark.loop}, {"map", remark.map}, {"text", remark.text}});
  return json;
}

Json array_of(const auto& items) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(json_of(item));
  }
  return array;
}

/// "1.25 GB/s", from 1.25e9 and "B/s".
std::string scaled(double value, std::string_view unit) {
  constexpr std::array<std::string_view, 6> prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) {
    value /= 1000;
  }
  return fmt::format("{:.3g}{}{}{}", value, prefix == 0 && unit.empty() ? "" : " ",
                     prefixes[prefix], unit);
}

std::string place_text(const ir::Location& location) {
  return location.file ? fmt::format("{}:{}", location.file->name, location.line) : "-";
}

using Cells = std::array<std::string, 9>;

Cells cells_of(const MapProfile& map) {
  return {map.name,
          place_text(map.location),
          std::to_string(map.runs),
          duration_text(map.seconds),
          fmt::format("{:.0f}%", 100 * map.share_of_time),
          (map.exact ? "" : "<= ") + scaled(static_cast<double>(map.bytes), "B"),
          scaled(static_cast<double>(map.operations), ""),
          map.share_of_roofline ? fmt::format("{:.0f}%", 100 * *map.share_of_roofline) : "-",
          !map.share_of_roofline ? "-"
          : map.is_compute_bound ? "compute"
                                 : map.memory};
}

std::string table_of(const std::vector<MapProfile>& maps) {
  std::vector<Cells> rows{
      {"map", "where", "runs", "time", "share", "bytes", "operations", "of roof", "roof"}};
  std::ranges::transform(maps, std::back_inserter(rows), cells_of);
  std::array<std::size_t, std::tuple_size_v<Cells>> widths{};
  for (const Cells& row : rows) {
    std::ranges::transform(
        row, widths, widths.begin(),
        [](const std::string& cell, std::size_t width) { return std::max(cell.size(), width); });
  }
  std::string text;
  for (const Cells& row : rows) {
    text += fmt::format("  {:{}}  {:{}}", row[0], widths[0], row[1], widths[1]);
    for (std::size_t column = 2; column + 1 < row.size(); ++column) {
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    }
    text += fmt::format("  {}\n", row.back());
  }
  return text;
}

std::string text_of(const Roofline& roofline) {
  std::vector<std::string> rates;
  rates.reserve(roofline.memories.size());
  for (const Roofline::Memory& memory : roofline.memories) {
    rates.push_back(fmt::format("{} {}", memory.name, scaled(memory.bytes_per_second, "B/s")));
  }
  return fmt::format("  roofs: float64 {}, float32 {}; {}\n{}",
                     scaled(roofline.float64_per_second, "FLOP/s"),
                     scaled(roofline.float32_per_second, "FLOP/s"), fmt::join(rates, ", "),
                     roofline.is_disturbed ? "  The roofs are too low, for the threads had less "
                                             "than a core each. Is the machine busy?\n"
                                           : "");
}

std::string text_of(const Remark& remark) {
  const std::string subject = remark.loop.empty()
                                  ? fmt::format("{} in {}", word_for(remark.kind), remark.map)
                                  : fmt::format("{} stays {}", remark.loop, word_for(remark.kind));
  return fmt::format("{}: {}: {}\n", place_text(remark.location), subject, remark.text);
}

} // namespace

std::string to_json(const Profile& profile) {
  const Json json{{"format", "weir-profile"},
                  {"version", 1},
                  {"kernel", profile.program.name},
                  {"target", profile.target},
                  {"threads", profile.threads},
                  {"seconds", profile.seconds},
                  {"watched_seconds", profile.watched_seconds},
                  {"roofline", json_of(profile.roofline)},
                  {"maps", array_of(profile.maps)},
                  {"remarks", array_of(profile.remarks)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_text(const Profile& profile) {
  std::string text =
      fmt::format("  {} per call, and {} with each map timed\n{}\n", duration_text(profile.seconds),
                  duration_text(profile.watched_seconds), text_of(profile.roofline));
  text += profile.maps.empty() ? "  It runs no loop.\n" : table_of(profile.maps);
  text += profile.remarks.empty() ? "" : "\n";
  for (const Remark& remark : profile.remarks) {
    text += text_of(remark);
  }
  return text;
}

} // namespace weir::driver
