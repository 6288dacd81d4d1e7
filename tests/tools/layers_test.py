"""The build refuses a folder that includes what its row does not allow."""

import os
import unittest

from harness import ROOT, CommandTest

CMAKE = os.environ.get("WEIR_CMAKE", "cmake")


class Layers(CommandTest):
    def check(self, path, line, status):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        self.write(path, line + "\n")
        done = self.execute(CMAKE, "-DROOT=.", "-P", ROOT / "cmake/Layers.cmake", status=status)
        (self.folder / path).unlink()
        return " ".join(done.stderr.split())

    def test_what_a_row_allows(self):
        self.check("fft/chain/a.cpp", '#include "driver/view.hpp"', 0)
        self.check("runtime/a.hpp", '#include "ir/type.hpp"', 0)

    def test_what_it_does_not(self):
        for path, header in [
            ("ir/a.cpp", '"frontend/frontend.hpp"'),
            ("codegen/gpu/a.hpp", "<transforms/step.hpp>"),
            ("runtime/a.cpp", '"ir/graph.hpp"'),
            ("viewer/a.cpp", '"viewer/../fft/plan.hpp"'),
            ("api/include/weir/a.h", '"ir/type.hpp"'),
        ]:
            with self.subTest(path):
                said = self.check(path, f"#include {header}", 1)
                self.assertIn(f"{path} includes {header[1:-1]}", said)


if __name__ == "__main__":
    unittest.main()
