// What the command line asks for, and how it reaches the driver.
#pragma once

#include "driver/pipeline.hpp"
#include "driver/source.hpp"

namespace weir::tools {

/// The command line is wrong, whatever the files hold.
class UsageError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A `--schedule` or an `--apply`.
struct StepsOption {
  enum class Kind : std::uint8_t { Schedule, Step };
  Kind kind;
  std::string value;
};

struct FftOptions {
  std::string kind = "c2c";
  std::vector<std::int64_t> axes{-1};
  std::string norm = "backward";
  std::optional<std::int64_t> length;
  std::string effort = "estimate";
  std::string import_plan;
  std::string export_plan;
  bool inverse = false;
  bool explain = false;
};

struct Request {
  std::string file;
  std::vector<std::string> assignments; // NAME=VALUE
  std::vector<std::string> definitions; // of -D
  std::vector<StepsOption> steps;       // in the order given
  std::string target;                   // empty unless it is given
  std::string arch = "native";
  std::string output;
  std::string name;
  std::string format = "text";
  FftOptions fft;
  double seconds = 1;
  bool random = false;
  bool check = false;
  bool unchecked = false;
  bool list = false;
  bool clear = false;
};

/// Splits each NAME=VALUE, and refuses a name that comes twice.
std::map<std::string, std::string> split_assignments(const std::vector<std::string>& assignments);

/// These throw UsageError, naming the option. A list has commas between its items.
std::int64_t parse_integer(std::string_view option, std::string_view text);
std::vector<std::int64_t> parse_integers(std::string_view option, std::string_view list);

driver::Target target_of(const Request& request);

driver::Source source_of(const Request& request);

/// What happens to a kernel when no steps are given. A graph is always left as it is.
enum class ByDefault : std::uint8_t { Optimise, Leave };

driver::Options options_of(const Request& request, const driver::Source& source, ByDefault rule);

/// The kernel or graph, the schedule or plan, and any value that might be a path.
std::vector<std::string> input_files(const Request& request);

} // namespace weir::tools
