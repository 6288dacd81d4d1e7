"""Programs written for FFTW, and compiled against its headers, relink to libweir_fftw3."""

import re
import shutil
import signal
import unittest
from pathlib import Path

import numpy as np
from harness import BUILD, ROOT, CommandTest, skip

PROGRAMS = ROOT / "tests/api/fftw"
HEADERS = Path("/usr/include")
WEIR = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lweir_fftw3"]
FFTW = ["-lfftw3_threads", "-lfftw3f_threads", "-lfftw3", "-lfftw3f"]


class Relinking(CommandTest):
    def link(self, libraries, compiler="gcc"):
        self.execute(compiler, "program.o", "-o", "program", *libraries, "-lm", "-pthread")
        return "./program"

    def compare(self, compiler, source, tolerance, *options):
        self.execute(compiler, "-c", PROGRAMS / source, "-o", "program.o", *options)
        wanted, got = (
            self.execute(self.link(libraries, compiler)).stdout.splitlines()
            for libraries in (FFTW, WEIR)
        )
        self.assertGreater(len(wanted), 4)
        for number, lines in enumerate(zip(wanted, got, strict=True), 1):
            label = lines[0].rpartition(":")[0]
            theirs, ours = (np.array(line.rpartition(":")[2].split(), float) for line in lines)
            error = tolerance * np.abs(theirs).max()
            with self.subTest(line=number, label=label):
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=error)

    def test_c(self):
        self.compare("gcc", "compared.c", 1e-14)
        self.compare("gcc", "compared.c", 5e-6, "-DSINGLE")

    def test_legacy_fortran(self):
        options = f"-I{HEADERS}", "-fallow-argument-mismatch", "-w"
        self.compare("gfortran", "legacy.F90", 1e-14, *options)
        self.compare("gfortran", "legacy.F90", 5e-6, "-DSINGLE", *options)

    def test_modern_fortran(self):
        self.compare("gfortran", "modern.f90", 5e-6, f"-I{HEADERS}")

    def test_preloading(self):
        self.execute("gcc", "-c", PROGRAMS / "compared.c", "-o", "program.o")
        preload = f"LD_PRELOAD={BUILD}/lib/libweir_fftw3.so"
        self.assertEqual(self.execute("env", preload, self.link(FFTW)).stderr, "")
        self.assertIn("weir-plans", self.read("wisdom"))

    def promises(self, *options):
        self.execute("gcc", "-fopenmp", "-c", PROGRAMS / "promises.c", "-o", "program.o", *options)
        return self.link([*WEIR, "-fopenmp"])

    def test_promises(self):
        self.environment["OMP_NUM_THREADS"] = "3"
        for options in [], ["-DSINGLE"]:
            program = self.promises(*options)
            for promise in (
                "bad_input",
                "untouched_arrays",
                "any_arrangement",
                "copies_outlive",
                "fork_after_threads",
                "fork_before_threads",
                "fork_after_own_threads",
                "eight_planners",
            ):
                with self.subTest(promise, options=options):
                    self.assertEqual(self.execute(program, promise).stderr, "")
        done = self.execute(program, "execute_null", status=-signal.SIGABRT)
        self.assertIn("the plan is null", done.stderr)

    def test_measuring_gives_way_to_an_estimate(self):
        program = self.promises()
        self.environment["WEIR_CACHE_DIR"] = str(self.folder / "cache")
        self.assertIn("effort estimate", self.execute(program, "measure_in_no_time").stdout)
        no_compiler = "env", "WEIR_CACHE_DIR=other", "WEIR_JIT=0", "CXX=./missing"
        self.assertIn("effort estimate", self.execute(*no_compiler, program, "measure").stdout)
        wisdom = self.execute(program, "measure").stdout
        self.assertIn("effort measure", wisdom)

        # A new process recalls the winner, so it needs no time. And wisdom is a plan file.
        self.assertEqual(self.execute(program, "measure_in_no_time").stdout, wisdom)
        self.write("wisdom", wisdom)
        self.save(x=np.ones(24, complex))
        self.assertIn(
            self.weir("fft", "x.npy", "--import-plan", "wisdom", "--explain")[:-1], wisdom
        )

    def exported(self, library):
        listing = self.execute("nm", "-D", "--defined-only", library).stdout
        return {line.split()[-1] for line in listing.splitlines()}

    def test_every_name_is_exported_and_no_other(self):
        header = self.execute("gcc", "-E", "-P", HEADERS / "fftw3.h").stdout
        declared = set(re.findall(r"\bfftwf?_\w+", header))
        public = set()
        for option in FFTW:
            path = self.execute("gcc", f"-print-file-name=lib{option[2:]}.so").stdout.strip()
            names = self.exported(path)
            public |= names & declared
            public |= {name for name in names if re.fullmatch(r"[ds]fftw_\w*[^_]_", name)}
        self.assertGreater(len(public), 240)
        ours = self.exported(BUILD / "lib/libweir_fftw3.so")
        self.assertEqual(public - ours, set())
        self.assertEqual({name for name in ours - public if "_copy_plan" not in name}, set())


if __name__ == "__main__":
    if not all(map(shutil.which, ["gcc", "gfortran", "nm"])) or not (HEADERS / "fftw3.h").exists():
        skip("it needs gcc, gfortran and FFTW's development files")
    unittest.main()
