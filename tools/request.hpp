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
  double seconds = 1;
  bool random = false;
  bool check = false;
  bool unchecked = false;
  bool list = false;
  bool clear = false;
};

/// Splits each NAME=VALUE, and refuses a name that comes twice.
std::map<std::string, std::string> split_assignments(const std::vector<std::string>& assignments);

driver::Target target_of(const Request& request);

driver::Source source_of(const Request& request);

/// What happens to a kernel when no steps are given. A graph is always left as it is.
enum class ByDefault : std::uint8_t { Optimise, Leave };

driver::Options options_of(const Request& request, const driver::Source& source, ByDefault rule);

/// The kernel or graph, the schedule, and any value that might be a path.
std::vector<std::string> input_files(const Request& request);

} // namespace weir::tools
