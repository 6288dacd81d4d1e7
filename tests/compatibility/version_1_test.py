"""What was written against the first release, or stored with it, works unchanged.

The files in version_1/ are never edited. A change that breaks one is a change to take back.
"""

import json
import os
import sys
import unittest
import zlib
from pathlib import Path

import numpy as np
from harness import BUILD, MPI_SETTINGS, ROOT, CommandTest

OLD = Path(__file__).with_name("version_1").resolve()
KERNELS = OLD / "kernels.py"
INCLUDE = ROOT / "api/include"
LINK = f"-I{INCLUDE}", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lweir"


class Stored(CommandTest):
    def outputs(self, program, *options):
        self.weir("run", program, "N=9", "--random", "--out", "out", *options)
        return {path.name: np.load(path) for path in self.folder.glob("out/*")}

    def assert_same_results(self, entry, program, *options):
        sizes = [] if entry in ("spectrum", "every_node") else ["M=21"]
        expected = self.outputs(f"{KERNELS}:{entry}", "--target", "interp", *sizes)
        for name, actual in self.outputs(program, *options, *sizes).items():
            np.testing.assert_allclose(actual, expected[name], rtol=1e-10, atol=1e-12)

    def each(self, pattern):
        """Files are named ENTRY.TARGET.KIND, or ENTRY.TARGET.TOPIC.KIND."""
        paths = sorted(OLD.glob(pattern))
        self.assertTrue(paths)
        return [(path, *path.name.split(".")[:2]) for path in paths]

    def test_graphs(self):
        for path, entry, target in self.each("*.json"):
            with self.subTest(path.name):
                self.assert_same_results(entry, path, "--target", target)
                self.weir("transform", path, "-o", "again.json")
                self.assertEqual(json.loads(self.read("again.json")), json.loads(path.read_text()))

    def test_schedules(self):
        for path, entry, target in self.each("*.schedule"):
            with self.subTest(path.name):
                options = "--schedule", path, "--target", target
                self.assert_same_results(entry, f"{KERNELS}:{entry}", *options)

    def test_plans(self):
        random = np.random.default_rng(0)
        for shape, dtype, options, expected in [
            ((3, 360), np.complex128, ["--norm", "ortho"], lambda x: np.fft.fft(x, norm="ortho")),
            ((2, 97), np.complex64, ["--inverse"], np.fft.ifft),
            ((6, 263), np.float64, ["--kind", "r2c", "--axes", "0,1"], np.fft.rfftn),
        ]:
            with self.subTest(shape):
                x = random.random(shape).astype(dtype)
                self.save(x=x)
                self.weir(
                    "fft", "x.npy", *options, "--import-plan", OLD / "fft.plan", "-o", "y.npy"
                )
                tolerance = 1000 * np.finfo(dtype).eps
                np.testing.assert_allclose(
                    np.load(self.folder / "y.npy"), expected(x), 0, tolerance
                )

    def test_files_from_a_newer_version(self):
        graph = json.loads((OLD / "every_node.cpu.json").read_text())
        self.write("k.json", json.dumps(graph | {"version": 1000, "novelty": True}))
        self.refused(["inspect", "k.json"], "version 1000 is newer than this Weir")
        plans = "weir-plans 1000;novelty;"
        self.write("plan", f"{plans}checksum {zlib.crc32(plans.encode()):08x};")
        self.save(x=np.ones(4))
        self.refused(["fft", "x.npy", "--import-plan", "plan", "--explain"], "1000, from a newer")
        self.write("steps", "Novelty(i)")
        self.refused(["inspect", f"{KERNELS}:dft", "--schedule", "steps"], "no step named Novelty")


class Clients(CommandTest):
    def test_c(self):
        self.weir("compile", f"{KERNELS}:signature", "-o", "libsignature.so")
        (self.folder / "libsignature.h").rename(self.folder / "signature.h")
        self.execute("gcc", "-Werror", "-I.", OLD / "client.c", "./libsignature.so", *LINK)
        self.execute("./a.out")

    def test_cpp(self):
        self.execute("g++", "-std=c++20", "-Werror", OLD / "client.cpp", *LINK)
        self.execute("./a.out")

    @unittest.skipUnless((BUILD / "lib/weir/libweir_mpi.so").exists(), "it needs MPI")
    def test_fortran(self):
        self.execute("mpifort", INCLUDE / "weir/weir_mpi.f90", OLD / "client.f90", *LINK)
        self.environment |= MPI_SETTINGS
        self.execute(os.environ.get("WEIR_MPIEXEC", "mpiexec"), "-n", "1", "./a.out")

    @unittest.skipUnless((BUILD / "python").exists(), "it needs the Python package")
    def test_python(self):
        self.execute(sys.executable, "-B", OLD / "client.py")


class Exports(CommandTest):
    def exports(self, library):
        listed = self.execute("nm", "-D", "--defined-only", "--format=just-symbols", library)
        return set(listed.stdout.split())

    def test_the_library_has_all_its_old_functions_and_only_declared_ones(self):
        exported = self.exports(BUILD / "lib/libweir.so")
        self.assertLessEqual(set((OLD / "exports.txt").read_text().split()), exported)
        headers = "".join(path.read_text() for path in INCLUDE.glob("weir/*.h"))
        self.assertEqual([name for name in exported if f" {name}(" not in headers], [])

    def test_the_other_binaries_keep_their_code_to_themselves(self):
        for pattern, allowed in [
            ("lib/libweir_fftw3.so", ("fftw_", "fftwf_", "dfftw_", "sfftw_")),
            ("lib/weir/*.so", "weir_plugin_"),
            ("python/weir/_core*.so", "PyInit__core"),
        ]:
            for library in BUILD.glob(pattern):
                others = [name for name in self.exports(library) if not name.startswith(allowed)]
                self.assertEqual(others, [])


if __name__ == "__main__":
    unittest.main()
