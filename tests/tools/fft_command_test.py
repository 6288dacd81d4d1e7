"""`weir fft`, against scipy.fft."""

import re
import unittest
import zlib

import numpy as np
from harness import GPU_TARGETS, WEIR, CommandTest, skip

try:
    import scipy.fft
except ImportError:
    skip("it needs SciPy")

FFT = ["fft", "x.npy", "-o", "y.npy"]
NORMS = "backward", "ortho", "forward"


def random(shape, dtype):
    generator = np.random.default_rng(1)
    real, imag = generator.uniform(0, 100, (2, *shape))
    return (real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)


def with_checksum(text):
    """As docs/plan-format.md defines it."""
    statements = [" ".join(statement.split()) for statement in text.split(";")[:-2]]
    body = "".join(f"{statement};" for statement in statements)
    return f"{body}checksum {zlib.crc32(body.encode()):08x};"


class Transforms(CommandTest):
    def check(self, x, wanted, *options):
        with self.subTest(dtype=x.dtype, options=options):
            self.save(x=x)
            self.assertEqual(self.weir(*FFT, *options), "")
            got = np.load(self.folder / "y.npy")
            self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
            error = 20 * np.finfo(got.dtype).eps * np.abs(wanted).max(initial=0)
            np.testing.assert_allclose(got, wanted, rtol=0, atol=error)

    def test_fourier_kinds_and_norms(self):
        z, x = random((3, 4, 7), complex), random((3, 4, 7), float)
        self.check(z, scipy.fft.fft(z))
        subsets = (0,), (2, 0), (-1, -2), (0, 1, 2), (1,), (-2, 2)
        for norm, axes in zip(NORMS * 2, subsets, strict=True):
            same = {"axes": axes, "norm": norm}
            options = "--axes", ",".join(map(str, axes)), "--norm", norm
            self.check(z, scipy.fft.fftn(z, **same), *options)
            self.check(z, scipy.fft.ifftn(z, **same), *options, "--inverse")
            self.check(x, scipy.fft.rfftn(x, **same), *options, "--kind", "r2c")
            self.check(z, scipy.fft.irfftn(z, **same), *options, "--kind", "c2r")
        self.check(z, scipy.fft.irfft(z, 13), "--kind", "c2r", "--inverse", "--length", "13")
        self.check(z[..., :1], scipy.fft.irfft(z[..., :1], 1), "--kind", "c2r", "--length", "1")

    def test_cosine_and_sine_kinds_and_norms(self):
        x = random((5, 2, 6), float)
        for family in "dct", "dst":
            for number in 1, 2, 3, 4:
                for norm in NORMS:
                    options = "--kind", f"{family}{number}", "--axes=2, 0", "--norm", norm
                    for prefix, direction in ("", []), ("i", ["--inverse"]):
                        oracle = getattr(scipy.fft, f"{prefix}{family}n")
                        wanted = oracle(x, number, axes=(2, 0), norm=norm)
                        self.check(x, wanted, *options, *direction)

    def test_types_and_orders(self):
        for dtype in "?", "i1", "u2", ">i4", "u8", "f4", ">f8", ">c8", "c16":
            x = np.asfortranarray(random((3, 10), dtype))
            self.check(x, scipy.fft.fft(x))
            self.check(x, scipy.fft.irfft(x), "--kind", "c2r")
            wanted = scipy.fft.dct(x.astype(x.dtype.newbyteorder("=")))
            self.check(x, wanted, "--kind", "dct2")
            if x.dtype.kind != "c":
                self.check(x, scipy.fft.rfft(x), "--kind", "r2c")

    def test_an_empty_batch(self):
        self.check(np.ones((0, 8)), np.ones((0, 5), complex), "--kind", "r2c")

    def test_targets(self):
        x = random((3, 60), "f4")
        for target in "interp", *GPU_TARGETS:
            self.check(x, scipy.fft.rfft(x), "--kind", "r2c", "--target", target)
        self.check(x, scipy.fft.fft(x), "--arch", "x86-64-v2")

    def test_bad_input(self):
        self.save(x=np.ones((0, 1, 5), complex))
        for options, phrase in [
            ("--axes 0", "axis 0 has length 0"),
            ("--axes 3", "axis 3 is out of range for an array of rank 3"),
            ("--axes -4", "axis -4 is out of range"),
            ("--axes 2,-1", "axis 2 is repeated"),
            ("--axes 1 --kind dct1", "DCT-I needs at least 2 points"),
            ("--axes 1 --kind c2r", "give the real length 1"),
            (
                "--kind c2r --length 10",
                "10 does not match the 5 points of axis 2, which fit 8 or 9",
            ),
            ("--kind c2r --length 0", "real length 0 does not match"),
            ("--length 8", "only c2r takes a real length"),
            ("--kind r2c", "r2c takes float32 or float64, not complex128"),
            ("--export-plan x.npy", "would replace the input"),
            ("--export-plan missing/plan", "missing/plan: there is no folder missing"),
            ("--import-plan missing", "missing"),
        ]:
            with self.subTest(options):
                self.refused(FFT + options.split(), phrase)
        for options, phrase in [
            ("--kind dct5", "dct5"),
            ("--norm unit", "unit"),
            ("--effort patient", "patient"),
            ("--axes 0,,1", "'' is not a 64-bit integer"),
            ("--length 1.5", "'1.5' is not a 64-bit integer"),
            ("--export-plan ./y.npy", "the same file"),
            ("--import-plan p --effort measure", "excludes"),
        ]:
            with self.subTest(options):
                self.refused(FFT + options.split(), phrase, status=2)
        self.refused(["fft", "x.npy"], "give -o", status=2)
        self.refused(["fft", "x.npy", "-o", "x.npy"], "would replace the input")
        self.save(x=np.float64(1))
        self.refused(FFT, "out of range for an array of rank 0")
        self.save(x=np.ones(4))
        self.refused([*FFT, "--kind", "r2c", "--inverse"], "ask for c2r")


class Plans(CommandTest):
    def setUp(self):
        super().setUp()
        self.x = random((2, 16), complex)
        self.save(x=self.x)

    def test_tuning_outlives_the_process(self):
        self.environment["WEIR_CACHE_DIR"] = str(self.folder / "cache")
        command = *FFT, "--effort", "measure", "--explain"
        first = self.execute(WEIR, *command, "--export-plan", "plan")
        self.assertIn("searching: timed 1 of", first.stderr)
        self.assertRegex(first.stdout, r"^Dft\(.*\)\n$")
        for _ in range(3):
            self.assertEqual(self.weir(*command), first.stdout)  # and no progress

        self.weir("cache", "clear")
        self.assertEqual(self.weir(*FFT, "--import-plan", "plan", "--explain"), first.stdout)
        np.testing.assert_allclose(np.load(self.folder / "y.npy"), np.fft.fft(self.x), atol=1e-11)

    def exported(self):
        self.weir("fft", "x.npy", "--export-plan", "plan")
        return self.read("plan")

    def test_white_space_is_not_damage(self):
        text = self.exported()
        for variant in (
            "\ufeff" + text.replace("\n", "\r\n"),
            text.replace("\n", " ").strip(),
            text.replace(" ", "\t"),
            with_checksum(text),
        ):
            (self.folder / "variant").write_bytes(variant.encode())
            self.weir("fft", "x.npy", "--import-plan", "variant", "--export-plan", "again")
            self.assertEqual(self.read("again"), text)

    def test_a_file_of_version_1_stays_readable(self):
        text = """weir-plans 1;
            problem float64 batch(n=2,in=32,out=32) forward(n=16,in=2,out=2) scale=0.25;
            effort estimate; threads 1; step Dft(1, radices=(2, 8), lanes=2); checksum;"""
        self.write("plan", with_checksum(text))
        explained = self.weir(*FFT, "--norm", "ortho", "--import-plan", "plan", "--explain")
        self.assertIn("radices=(2, 8)", explained)
        np.testing.assert_allclose(np.load(self.folder / "y.npy"), np.fft.fft(self.x) / 4)

    def test_a_plan_keeps_to_its_kind_of_processor(self):
        gpu = "--target", GPU_TARGETS[0]
        self.exported()
        self.refused([*FFT, "--import-plan", "plan", *gpu], "made for a CPU")
        self.weir("fft", "x.npy", "--export-plan", "plan", *gpu)
        self.refused([*FFT, "--import-plan", "plan"], "made for a GPU")
        self.weir(*FFT, "--import-plan", "plan", *gpu)
        np.testing.assert_allclose(np.load(self.folder / "y.npy"), np.fft.fft(self.x), atol=1e-11)

    def test_unsound_files_are_refused_whole(self):
        text = self.exported()
        second = "problem float64 forward(n=0,in=2,out=2); effort estimate; threads 1; checksum"
        for unsound, phrase in [
            ("", "is empty"),
            ("(fftw-3.3.10 fftw_wisdom #x0)", "not a plan file"),
            (text[: len(text) // 2], "truncated"),
            (text[:-3], "truncated"),
            (text + "more", "goes on after its checksum"),
            (text.replace("threads 0", "threads 8"), "checksum does not match"),
            (text.replace("weir-plans 1", "weir-plans 2"), "version 2, from a newer Weir"),
            (with_checksum(text.replace("forward", "sideways")), "problem is misspelt"),
            (with_checksum(text.replace("checksum", second)), "plan 2 of the plan file"),
            (with_checksum(text.replace("float64", "float32")), "no plan for this transform"),
            (with_checksum(re.sub(r"radices=\(", "radices=(3, ", text)), "cannot import"),
        ]:
            with self.subTest(phrase):
                self.write("unsound", unsound)
                self.refused([*FFT, "--import-plan", "unsound"], "'unsound'", phrase)


if __name__ == "__main__":
    unittest.main()
