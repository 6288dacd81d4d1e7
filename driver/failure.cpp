#include "driver/failure.hpp"

#include "ir/diagnostic.hpp"

#include <new>

namespace weir::driver {

Failure current_failure() {
  try {
    throw;
  } catch (const ir::InputError& error) {
    return {false, error.what()};
  } catch (const std::bad_alloc&) {
    return {false, "error: out of memory"};
  } catch (const std::exception& error) {
    return {true, std::string("internal error: ") + error.what() + "\nThis is a bug in Weir."};
  }
}

} // namespace weir::driver
