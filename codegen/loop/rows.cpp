#include "codegen/loop/rows.hpp"

#include "codegen/loop/shuffles.hpp"

#include <algorithm>
#include <bit>

namespace weir::codegen::loop {

using ir::Expr;

namespace {

/// The vectors of one base's fields, by their offsets.
using Vectors = std::map<std::int64_t, Value>;
/// Offsets of fields, in ascending order.
using Record = std::vector<std::int64_t>;
/// Lanes in which a base's offsets differ by constants, by those constants.
using Line = std::map<std::int64_t, int>;

/// None if data decides the offsets, or two lanes share one.
std::vector<Line> lines_of(const Expr& base, const Values& values) {
  if (values.lanes().varying.has_scalar_in(base)) {
    return {};
  }
  std::map<decltype(ir::Linear::terms), std::size_t> numbers;
  std::vector<Line> lines;
  for (int lane = 0; lane < values.lanes().count; ++lane) {
    const ir::Linear form = linear(values.in_lane(base[0], lane));
    const std::size_t number = numbers.try_emplace(form.terms, lines.size()).first->second;
    lines.resize(numbers.size());
    if (!lines[number].emplace(form.offset, lane).second) {
      return {};
    }
  }
  return lines;
}

/// Cuts the fields into records short enough that those of two lanes on a line do not overlap.
std::vector<Record> records_of(const Record& fields, std::span<const Line> lines) {
  std::int64_t pitch = INT64_MAX;
  for (const Line& line : lines) {
    for (auto lane = line.begin(); std::next(lane) != line.end(); ++lane) {
      pitch = std::min(pitch, std::next(lane)->first - lane->first);
    }
  }
  std::vector<Record> records;
  for (const std::int64_t field : fields) {
    if (records.empty() || field - records.back().front() >= pitch) {
      records.emplace_back();
    }
    records.back().push_back(field);
  }
  return records;
}

/// As long as a vector. It starts `offset` after the base's element in `lane`.
struct Row {
  int lane;
  std::int64_t offset;
  /// The field and the lane of each element, unless it lies in a gap between them.
  std::vector<std::optional<Place>> owners;
};

using Elements = std::map<std::int64_t, Place>;

Row row_at(std::int64_t start, const Line& line, const Elements& elements, int length) {
  Row row{line.begin()->second, start - line.begin()->first, {}};
  for (int i = 0; i < length; ++i) {
    const auto found = elements.find(start + i);
    row.owners.push_back(found == elements.end() ? std::nullopt : std::optional(found->second));
  }
  return row;
}

/// Rows that cover the record in every lane, or none. In a run of elements, each is at most
/// `widest_step` after the last. A run's last row overlaps the one before, rather than leave it.
std::vector<Row> shared_rows(const Record& record, std::span<const Line> lines, int length,
                             int widest_step) {
  const auto ends_run = [&](const auto& a, const auto& b) {
    return b.first - a.first > widest_step;
  };
  std::vector<Row> rows;
  for (const Line& line : lines) {
    Elements elements;
    for (const auto& [offset, lane] : line) {
      for (int field = 0; field < std::ssize(record); ++field) {
        elements.emplace(offset + record[field], Place{field, lane});
      }
    }
    for (auto next = elements.begin(); next != elements.end();) {
      const auto gap = std::adjacent_find(next, elements.end(), ends_run);
      const auto end = gap == elements.end() ? gap : std::next(gap);
      const std::int64_t last_start = std::prev(end)->first - (length - 1);
      if (last_start < next->first) {
        return {};
      }
      while (next != end) {
        const std::int64_t start = std::min(next->first, last_start);
        rows.push_back(row_at(start, line, elements, length));
        next = elements.lower_bound(start + length);
      }
    }
  }
  return rows;
}

/// For each vector that is assembled, the places of its elements.
using Assembly = std::vector<std::vector<Place>>;

Assembly fields_from(std::span<const Row> rows, std::size_t fields) {
  const std::size_t lanes = rows.empty() ? 0 : rows.front().owners.size();
  Assembly places(fields, std::vector<Place>(lanes));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int i = 0; i < std::ssize(rows[row].owners); ++i) {
      if (const std::optional<Place>& owner = rows[row].owners[i]) {
        places[owner->vector][owner->lane] = {row, i};
      }
    }
  }
  return places;
}

/// For rows without gaps.
Assembly rows_from_fields(std::span<const Row> rows) {
  Assembly places;
  for (const Row& row : rows) {
    places.emplace_back();
    for (const std::optional<Place>& owner : row.owners) {
      places.back().push_back(owner.value_or(Place{}));
    }
  }
  return places;
}

/// Adjacent fields that each lane moves at once. They are a power of two.
struct Piece {
  std::int64_t offset;
  int length;
};

/// Moves the fields of one base.
class Mover {
public:
  Mover(const Values& values, Expr base, Body& out)
      : values_(&values), base_(std::move(base)), lanes_(values.lanes().count),
        lines_(lines_of(base_, values)), out_(&out),
        keep_([this](Value value) { return values_->named(std::move(value), *out_); }) {}

  /// Leaves out the fields that are best read lane by lane.
  Vectors load(const Record& fields) const {
    Vectors vectors;
    for (Record record : records_of(fields, lines_)) {
      // The parts of a number are often read by two statements, which then load the same rows.
      if (record.size() == 1 && values_->is_first_of_pair(base_)) {
        record = {record.front() & ~std::int64_t{1}, record.front() | 1};
      }
      const std::vector<Row> rows = shared_rows(record, lines_, lanes_, lanes_ - 1);
      const Assembly places = fields_from(rows, record.size());
      vectors.merge(pays(rows, places, record) ? load_shared(rows, places, record)
                                               : load_by_lane(record));
    }
    return vectors;
  }

  void store(const Vectors& vectors) const {
    Record fields;
    std::ranges::transform(vectors, std::back_inserter(fields), &Vectors::value_type::first);
    for (const Record& record : records_of(fields, lines_)) {
      const std::vector<Row> rows = shared_rows(record, lines_, lanes_, 1);
      const Assembly places = rows_from_fields(rows);
      if (pays(rows, places, record)) {
        store_shared(rows, places, kept(vectors, record.front(), record.size()));
        continue;
      }
      for (const Piece& piece : pieces_of(record)) {
        store_by_lane(piece, kept(vectors, piece.offset, piece.length));
      }
    }
  }

private:
  std::vector<Piece> pieces_of(const Record& record) const {
    // Narrow elements have no cheap transposition, and a lane that is off may not read its index.
    const bool can_transpose =
        ir::bytes(base_.type()) >= 4 && (!values_->lanes().active || base_[0].is_pure());
    std::vector<Piece> pieces;
    for (std::size_t first = 0; first < record.size(); first += pieces.back().length) {
      int length = can_transpose ? lanes_ : 1;
      while (first + length > record.size() ||
             record[first + length - 1] != record[first] + length - 1) {
        length /= 2;
      }
      pieces.push_back({record[first], length});
    }
    return pieces;
  }

  /// Whether shared rows take fewer moves and shuffles than rows of each lane's own. A tie goes to
  /// a transposition of more than one stage, whose shuffles are the cheaper.
  bool pays(std::span<const Row> rows, const Assembly& assembly, const Record& record) const {
    std::int64_t saving = -std::ssize(rows);
    for (const std::vector<Place>& places : assembly) {
      saving -= shuffles_to_assemble(places);
    }
    for (const Piece& piece : pieces_of(record)) {
      saving += lanes_ + piece.length * std::countr_zero(static_cast<unsigned>(piece.length));
    }
    return !rows.empty() && saving >= (record.size() > 2 ? 1 : 0);
  }

  Value place(int lane, std::int64_t offset, int length) const {
    return values_->row(base_.with_operands({base_[0] + offset}), lane, length);
  }

  /// For each element of a row, the lane that decides whether it is moved.
  std::vector<int> deciders(const Row& row) const {
    std::vector<int> lanes;
    lanes.reserve(row.owners.size());
    for (const std::optional<Place>& owner : row.owners) {
      lanes.push_back(owner ? owner->lane : lanes_);
    }
    return lanes;
  }

  Vectors load_shared(std::span<const Row> rows, const Assembly& places,
                      const Record& record) const {
    std::vector<Value> loaded;
    for (const Row& row : rows) {
      loaded.push_back(keep_(values_->load(place(row.lane, row.offset, lanes_), deciders(row))));
    }
    Vectors vectors;
    for (std::size_t field = 0; field < record.size(); ++field) {
      vectors.emplace(record[field], assemble(loaded, places[field]));
    }
    return vectors;
  }

  Vectors load_by_lane(const Record& record) const {
    Vectors vectors;
    for (const auto& [offset, length] : pieces_of(record)) {
      if (length == 1) {
        continue;
      }
      std::vector<Value> rows;
      rows.reserve(lanes_);
      for (int lane = 0; lane < lanes_; ++lane) {
        rows.push_back(values_->load(place(lane, offset, length), std::vector(length, lane)));
      }
      std::int64_t field = offset;
      for (Value& vector : to_fields(std::move(rows), keep_)) {
        vectors.emplace(field++, std::move(vector));
      }
    }
    return vectors;
  }

  std::vector<Value> kept(const Vectors& vectors, std::int64_t first, std::size_t count) const {
    std::vector<Value> fields;
    for (auto field = vectors.find(first); fields.size() < count; ++field) {
      fields.push_back(keep_(field->second));
    }
    return fields;
  }

  void store_shared(std::span<const Row> rows, const Assembly& places,
                    std::span<const Value> fields) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      out_->push_back(values_->store(place(rows[i].lane, rows[i].offset, lanes_),
                                     assemble(fields, places[i]), deciders(rows[i]), true));
    }
  }

  void store_by_lane(const Piece& piece, const std::vector<Value>& fields) const {
    const std::vector<Value> rows = piece.length == 1 ? fields : to_records(fields, keep_);
    for (int lane = 0; lane < lanes_; ++lane) {
      out_->push_back(values_->store(place(lane, piece.offset, piece.length),
                                     piece.length == 1 ? lane_of(rows[0], lane) : rows[lane],
                                     std::vector(piece.length, lane), false));
    }
  }

  const Values* values_;
  Expr base_;
  int lanes_;
  std::vector<Line> lines_;
  Body* out_;
  Keep keep_;
};

/// The memlets that `Values::vector` needs as vectors, and that are not rows already.
void add_reads(const Expr& expr, const Values& values, std::map<Expr, std::set<Expr>>& by_base) {
  if (expr.is_pure() || is_complex_part(expr)) {
    return;
  }
  if (expr.op() != ir::Op::Memlet) {
    for (const Expr& operand : expr.operands()) {
      add_reads(operand, values, by_base);
    }
  } else if (!expr.operands().empty() && values.varies(expr) && values.stride(expr) != 1) {
    by_base[field_of(expr).base].insert(expr);
  }
}

} // namespace

Values with_rows_loaded(Values values, std::span<const Expr> reads, Body& out) {
  if (values.lanes().count == 1) {
    return values;
  }
  std::map<Expr, std::set<Expr>> by_base;
  for (const Expr& expr : reads) {
    add_reads(expr, values, by_base);
  }
  for (const auto& [base, memlets] : by_base) {
    std::set<std::int64_t> fields;
    for (const Expr& memlet : memlets) {
      fields.insert(linear(memlet[0]).offset);
    }
    const Vectors vectors = Mover(values, base, out).load({fields.begin(), fields.end()});
    for (const Expr& memlet : memlets) {
      if (const auto found = vectors.find(linear(memlet[0]).offset); found != vectors.end()) {
        values.remember(memlet, values.named(found->second, out));
      }
    }
  }
  return values;
}

void store_vectors(const Values& values, std::vector<Store> stores, Body& out) {
  // Targets with different bases may meet, so a store cannot pass one to the same array.
  std::vector<std::pair<Expr, Vectors>> groups;
  std::map<std::string, std::size_t> latest;
  for (Store& store : stores) {
    const Field field = field_of(store.target);
    const auto [entry, is_new] = latest.try_emplace(store.target.name());
    if (is_new || groups[entry->second].first != field.base) {
      entry->second = groups.size();
      groups.emplace_back(field.base, Vectors{});
    }
    groups[entry->second].second.insert_or_assign(field.offset, std::move(store.vector));
  }
  for (auto& [base, vectors] : groups) {
    if (values.stride(base) != 1) {
      Mover(values, base, out).store(vectors);
      continue;
    }
    for (auto& [offset, vector] : vectors) {
      const Value row = values.row(base.with_operands({base[0] + offset}), 0, vector.type.lanes);
      out.push_back(values.store(row, std::move(vector), {}, true));
    }
  }
}

} // namespace weir::codegen::loop
