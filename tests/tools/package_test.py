"""The installed package, moved elsewhere, serves a separate project built with g++."""

import os
import shutil
import unittest

from harness import BUILD, ROOT, CommandTest, skip

CMAKE = os.environ.get("WEIR_CMAKE", "cmake")
RELINKED = """
    #include <stdio.h>
    extern const char fftw_version[];
    int main(void) { puts(fftw_version); }
    """


class Package(CommandTest):
    def build_and_run(self, program):
        self.execute(CMAKE, "--build", "build", "--target", program)
        return self.execute(f"build/{program}").stdout

    def test_embedding_example(self):
        self.environment["WEIR_CACHE_DIR"] = str(self.folder / "cache")
        self.execute(CMAKE, "--install", BUILD, "--prefix", "installed")
        prefix = (self.folder / "installed").rename(self.folder / "moved here")
        self.assertEqual(self.execute(prefix / "bin/weir", "info").stdout, self.weir("info"))

        shutil.copytree(ROOT / "examples/embedding", self.folder / "project")
        self.write(
            "project/CMakeLists.txt",
            self.read("project/CMakeLists.txt")
            + "add_executable(relinked relinked.c)\n"
            + "target_link_libraries(relinked PRIVATE Weir::fftw3)\n",
        )
        self.write("project/relinked.c", RELINKED)
        options = "-DCMAKE_CXX_COMPILER=g++", f"-DCMAKE_PREFIX_PATH={prefix}"
        self.execute(CMAKE, "-S", "project", "-B", "build", *options)
        self.assertEqual(self.build_and_run("from_cpp"), "tone 5 has a peak of 64\n")
        self.assertEqual(self.build_and_run("from_c"), "norm: 5\n")
        self.assertIn("weir", self.build_and_run("relinked"))
        self.assertEqual(self.build_and_run("spectrum"), "spectrum: 10+0j -2+2j -2+0j\n")
        self.assertEqual(
            self.build_and_run("shared_threads").splitlines(),
            [
                "asked for 1, the process has 1",
                "asked for 3, the process has 3",
                "after its own loop, it has 3",
            ],
        )
        self.assertEqual(self.build_and_run("ahead_of_time"), "smoothed: 1 4 5 2\n")

        self.write("project/smooth.py", self.read("project/smooth.py").replace("/ 4", "/ 2"))
        self.assertEqual(self.build_and_run("ahead_of_time"), "smoothed: 2 8 10 4\n")
        self.write("project/smooth.schedule", "MapTiling(i=777)\n")
        self.build_and_run("ahead_of_time")
        self.assertIn("777", self.read("build/weir_kernels/ahead_of_time/smooth.cpp"))


if __name__ == "__main__":
    if not shutil.which("g++"):
        skip("it needs g++")
    unittest.main()
