"""The programs, with their arguments and sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import inputs
import numpy as np
from kernels import applications, blas, medley, solvers, stencils, trivial

Function = Callable[..., Any]


@dataclass(frozen=True)
class Program:
    name: str
    function: Function
    make_arguments: Callable[[inputs.Random, int], inputs.Arguments]
    size: int  # NumPy takes about 0.1 s on two threads, or the arguments near 2 GB
    test_size: int = 13

    def arguments(self, size: int) -> inputs.Arguments:
        return self.make_arguments(np.random.default_rng(2048), size)


PROGRAMS = [
    Program("gemm", blas.gemm, inputs.gemm, 1500),
    Program("gemver", blas.gemver, inputs.gemver, 4000),
    Program("gesummv", blas.gesummv, inputs.gesummv, 11000),
    Program("symm", blas.symm, inputs.symm, 1000),
    Program("syr2k", blas.syr2k, inputs.syr2k, 1100),
    Program("syrk", blas.syrk, inputs.syrk, 1450),
    Program("trmm", blas.trmm, inputs.trmm, 1300),
    Program("2mm", blas.two_mm, inputs.two_mm, 1250),
    Program("3mm", blas.three_mm, inputs.three_mm, 1100),
    Program("atax", blas.atax, inputs.atax, 14000),
    Program("bicg", blas.bicg, inputs.bicg, 14000),
    Program("doitgen", blas.doitgen, inputs.doitgen, 240),
    Program("mvt", blas.mvt, inputs.mvt, 14000),
    Program("cholesky", solvers.cholesky, inputs.cholesky, 1700),
    Program("durbin", solvers.durbin, inputs.durbin, 9500),
    Program("gramschmidt", solvers.gramschmidt, inputs.gramschmidt, 230),
    Program("lu", solvers.lu, inputs.lu, 580),
    Program("ludcmp", solvers.ludcmp, inputs.linear_system, 580),
    Program("trisolv", solvers.trisolv, inputs.linear_system, 15000),
    Program("correlation", medley.correlation, inputs.samples, 1750),
    Program("covariance", medley.covariance, inputs.samples, 1850),
    Program("deriche", medley.deriche, inputs.deriche, 1200),
    Program("floyd-warshall", medley.floyd_warshall, inputs.floyd_warshall, 550),
    Program("nussinov", medley.nussinov, inputs.nussinov, 220),
    Program("adi", stencils.adi, inputs.adi, 350),
    Program("fdtd-2d", stencils.fdtd_2d, inputs.fdtd_2d, 570),
    Program("heat-3d", stencils.heat_3d, inputs.heat_3d, 75),
    Program("jacobi-1d", stencils.jacobi_1d, inputs.jacobi_1d, 120000),
    Program("jacobi-2d", stencils.jacobi_2d, inputs.jacobi_2d, 620),
    Program("seidel-2d", stencils.seidel_2d, inputs.seidel_2d, 180),
    Program("cavity", applications.cavity, inputs.cavity, 260),
    Program("hyperdiffusion", applications.hyperdiffusion, inputs.hyperdiffusion, 250),
    Program("nbody", applications.nbody, inputs.nbody, 1200),
    Program("network", applications.network, inputs.network, 28000),
    Program("mandelbrot", applications.mandelbrot, inputs.mandelbrot, 620),
]

# Too large for the caches, and with a target of its own.
LARGE_JACOBI = Program("jacobi-2048", stencils.jacobi_2d, inputs.jacobi_2d, 2048)

EMPTY_CALL = Program("overhead", trivial.add_first, inputs.three_vectors, 8)
