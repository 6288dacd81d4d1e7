#include "runtime/npy.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <new>
#include <utility>

namespace weir::runtime {
namespace {

using Bytes = std::vector<std::byte>;

// A file is this, two bytes of version, the header's size, the header, and the elements.
constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t largest_header = std::size_t{1} << 20;

template <typename Container = std::string>
Container read_exactly(InputFile& file, std::size_t count, std::string_view part) {
  std::size_t present = file.remaining().value_or(count);
  if (present >= count) {
    auto bytes = file.read<Container>(count);
    if (bytes.size() == count) {
      return bytes;
    }
    present = bytes.size();
  }
  throw ir::InputError(
      fmt::format("it is truncated: its {} needs {} bytes, and has {}", part, count, present));
}

NpyHeader read_header(InputFile& file) {
  const std::string version = read_exactly(file, 2, "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw ir::InputError(fmt::format("version {}.{} of the .npy format is not supported",
                                     static_cast<unsigned char>(version[0]) + 0,
                                     static_cast<unsigned char>(version[1]) + 0));
  }
  const auto digits = read_exactly<Bytes>(file, version[0] == 1 ? 2 : 4, "header's size");
  std::size_t size = 0;
  for (std::size_t place = 0; place < digits.size(); ++place) {
    size |= std::to_integer<std::size_t>(digits[place]) << (8 * place);
  }
  if (size > largest_header) {
    throw ir::InputError(fmt::format("its header of {} bytes is past the limit of 1 MiB", size));
  }
  return parse_npy_header(read_exactly(file, size, "header"));
}

std::size_t data_size(const NpyHeader& header) {
  std::int64_t size = ir::bytes(header.type);
  bool is_empty = false;
  for (const std::int64_t extent : header.shape) {
    is_empty |= extent == 0;
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size)) {
      throw ir::InputError(
          fmt::format("its shape ({}) is too large", fmt::join(header.shape, ", ")));
    }
  }
  return is_empty ? 0 : static_cast<std::size_t>(size);
}

void swap_bytes(ir::Array& array) {
  const int width = ir::bytes(ir::real_type(array.type));
  for (auto number = array.data.begin(); number != array.data.end(); number += width) {
    std::reverse(number, number + width);
  }
}

void fortran_to_c_order(ir::Array& array) {
  const std::int64_t width = ir::bytes(array.type);
  const std::size_t rank = array.shape.size();
  std::vector<std::int64_t> strides(rank, width);
  for (std::size_t axis = 1; axis < rank; ++axis) {
    strides[axis] = strides[axis - 1] * array.shape[axis - 1];
  }
  Bytes ordered(array.data.size());
  std::vector<std::int64_t> index(rank);
  std::int64_t source = 0;
  for (auto target = ordered.begin(); target != ordered.end(); target += width) {
    std::copy_n(array.data.begin() + source, width, target);
    for (std::size_t axis = rank; axis-- > 0;) {
      source += strides[axis];
      if (++index[axis] < array.shape[axis]) {
        break;
      }
      source -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  array.data = std::move(ordered);
}

ir::Array read_array(InputFile& file) {
  const NpyHeader header = read_header(file);
  const std::size_t size = data_size(header);
  try {
    ir::Array array{header.type, header.shape, read_exactly<Bytes>(file, size, "data")};
    if (header.swapped) {
      swap_bytes(array);
    }
    if (header.fortran_order) {
      fortran_to_c_order(array);
    }
    if (array.type == ir::Type::Bool) {
      // NumPy takes any byte but 0 for true, and comparisons of bytes would not.
      std::ranges::replace_if(
          array.data, [](std::byte byte) { return byte != std::byte{0}; }, std::byte{1});
    }
    return array;
  } catch (const std::bad_alloc&) {
    throw ir::InputError(fmt::format("there is no memory for its {} bytes", size));
  }
}

void check_magic(std::string_view start) {
  if (start.starts_with("PK")) {
    throw ir::InputError("it is a .npz archive; save each array by itself with np.save");
  }
  if (!magic.starts_with(start)) {
    throw ir::InputError("it is not a .npy file");
  }
  if (start != magic) {
    throw ir::InputError(fmt::format("it is truncated: it has only {} bytes", start.size()));
  }
}

} // namespace

ir::Array read_npy(const std::filesystem::path& path) {
  InputFile file(path);
  const std::string start = file.read(magic.size());
  try {
    check_magic(start);
    return read_array(file);
  } catch (const ir::InputError& error) {
    throw ir::InputError(fmt::format("cannot read '{}': {}", path.string(), error.message()));
  }
}

PendingFile prepare_npy(const std::filesystem::path& path, const ir::Array& array) {
  constexpr std::size_t alignment = 64;
  std::string header = format_npy_header(array.type, array.shape);
  std::string version_and_size{1, 0, 0, 0};
  const std::size_t unpadded = magic.size() + version_and_size.size() + header.size() + 1;
  header.append(alignment - (unpadded % alignment), ' ').append("\n");
  version_and_size[2] = static_cast<char>(header.size() % 256);
  version_and_size[3] = static_cast<char>(header.size() / 256);
  const std::string_view data(reinterpret_cast<const char*>(array.data.data()), array.data.size());
  return {path, {magic, version_and_size, header, data}};
}

} // namespace weir::runtime
