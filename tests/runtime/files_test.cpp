#include "runtime/files.hpp"

#include "runtime/npy.hpp"
#include "tests/runtime/sandbox.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sys/stat.h>

#include <algorithm>
#include <future>

namespace weir::runtime {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using test::says;
using Shape = std::vector<std::int64_t>;

std::string header(std::string_view descr, std::string_view shape, bool fortran = false) {
  return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", descr,
                     fortran ? "True" : "False", shape);
}

std::string npy(const std::string& dictionary, const std::string& data = "", char version = 1) {
  std::string size(version == 1 ? 2 : 4, '\0');
  size[0] = static_cast<char>(dictionary.size());
  return "\x93NUMPY"s + version + '\0' + size + dictionary + data;
}

ir::Array load(const std::string& bytes) {
  const TemporaryFolder folder;
  write_file(folder.path() / "a.npy", bytes);
  return read_npy(folder.path() / "a.npy");
}

std::string data_of(const ir::Array& array) {
  return {reinterpret_cast<const char*>(array.data.data()), array.data.size()};
}

TEST_CASE("A file changes only when it is committed") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "file";
  write_file(path, "old");
  fs::permissions(path, fs::perms::owner_all);
  {
    const PendingFile abandoned(path, {"lost"});
  }
  CHECK(test::files_in(folder.path()) == std::vector{path});

  PendingFile pending(path, {"ne", "w"});
  CHECK(read_file(path) == "old");
  pending.commit();
  CHECK(read_file(path) == "new");
  CHECK(read_file(path, 2) == "ne");
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
}

TEST_CASE("Links and pipes are written through") {
  const TemporaryFolder folder;
  const fs::path link = folder.path() / "link";
  fs::create_symlink("target", link);
  write_file(link, "text");
  CHECK(fs::is_symlink(link));
  CHECK(read_file(folder.path() / "target") == "text");

  const fs::path pipe = folder.path() / "pipe";
  REQUIRE(::mkfifo(pipe.c_str(), S_IRWXU) == 0);
  auto reader = std::async(std::launch::async, [&] { return read_file(pipe); });
  const std::string long_text(200'000, 'x');
  write_file(pipe, long_text);
  CHECK(reader.get() == long_text);
  CHECK(fs::is_fifo(pipe));
}

TEST_CASE("A failure names the file and the reason") {
  const TemporaryFolder folder;
  const fs::path absent = folder.path() / "no" / "file";
  CHECK_THROWS_WITH(read_file(absent), says("cannot read '" + absent.string() + "': No such file"));
  CHECK_THROWS_WITH(write_file(absent, ""),
                    says("cannot write '" + absent.string() + "': No such"));
  CHECK_THROWS_WITH(read_file(folder.path()), says("Is a directory"));
  CHECK_THROWS_WITH(write_file(folder.path(), ""), says("Is a directory"));
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("Arrays are saved as NumPy saves them, and load again") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "a.npy";
  prepare_npy(path, load(npy(header("'<i2'", "(2,)"), "abcd"))).commit();
  CHECK(read_file(path) == npy(fmt::format("{:117}\n", header("'<i2'", "(2,)")), "abcd"));

  for (int code = 0; code <= static_cast<int>(ir::Type::Complex128); ++code) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape(32, 1)}) {
      ir::Array array = ir::Array::zeros(static_cast<ir::Type>(code), shape);
      std::ranges::fill(array.data, std::byte{1});
      prepare_npy(path, array).commit();
      const ir::Array loaded = read_npy(path);
      CHECK(loaded.type == array.type);
      CHECK(loaded.shape == shape);
      CHECK(data_of(loaded) == data_of(array));
    }
  }
}

TEST_CASE("Every version, byte order and memory order loads") {
  for (const int version : {1, 2, 3}) {
    CHECK(data_of(load(npy(header("'>i2'", "(2,)"), "abcd", static_cast<char>(version)))) ==
          "badc");
  }
  CHECK(data_of(load(npy(header("'>c8'", "()"), "abcdefgh"))) == "dcbahgfe");
  CHECK(data_of(load(npy(header("'|u1'", "(2, 3)", true), "adbecf"))) == "abcdef");
  CHECK(data_of(load(npy(header("'|u1'", "(2, 2, 2)", true), "aecgbfdh"))) == "abcdefgh");
  CHECK(load(npy(header("'<f8'", "(0, 3)", true))).shape == Shape{0, 3});
  CHECK(data_of(load(npy(header("'|b1'", "(3,)"), "\0\1\7"s))) == "\0\1\1"s);
  CHECK(load(npy(R"({"shape":(1L,2L),"fortran_order":False,"descr":"i1"})", "ab")).shape ==
        Shape{1, 2});
}

TEST_CASE("A truncated array is refused") {
  const std::string whole = npy(header("'<f4'", "(2,)"), "abcdefgh");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_WITH(load(whole.substr(0, size)), says("a.npy': it is truncated"));
  }
}

TEST_CASE("A bad array is refused with the reason") {
  const std::string ones = fmt::format("({})", fmt::join(Shape(33, 1), ","));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,2,3\n4,5,6\n", "it is not a .npy file"},
      {"PK\3\4 and so on", "it is a .npz archive"},
      {npy("{}", "", 4), "version 4.0 of the .npy format is not supported"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "past the limit of 1 MiB"},
      {npy(header("'<f2'", "()")), "element type float16 \"<f2\" is not supported"},
      {npy(header("'<c32'", "()")), "element type complex256"},
      {npy(header("'<U3'", "()")), "element type str"},
      {npy(header("'|O'", "()")), "element type object"},
      {npy(header("'<M8[s]'", "()")), "element type datetime64"},
      {npy(header("''", "()")), "element type \"\" is not supported"},
      {npy(header("[('a', '<i4')]", "()")), "structured element type"},
      {npy(header("'<f8'", "(1000000000000,)")), "its data needs 8000000000000 bytes, and has 0"},
      {npy(header("'<f8'", "(4294967296, 4294967296)")), "shape (4294967296, 4294967296) is too"},
      {npy(header("'<f8'", "(-1,)")), "damaged: expected a size"},
      {npy(header("'<f8'", ones)), "its rank, 33, is past the limit of 32"},
      {npy("{'descr': '<f8'}"), "damaged: expected 'descr', 'fortran_order' and 'shape'"},
      {npy("{'descr"), "damaged: expected a string"},
  };
  for (const auto& [bytes, reason] : cases) {
    CHECK_THROWS_WITH(load(bytes), says(reason));
  }
}

} // namespace
} // namespace weir::runtime
