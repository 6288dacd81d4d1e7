"""The Taylor-Green vortex, by a pseudo-spectral method: `mpirun -n 4 python taylor_green.py`.

It checks the decay of the energy against the series that Taylor and Green gave in 1937.
"""

import sys

import numpy as np
import weir
from mpi4py import MPI

N = 32
REYNOLDS = 100
STEP = 0.02
STEPS = 15


def with_vorticity(u, v, w, kx, ky, kz):
    return u, v, w, 1j * (ky * w - kz * v), 1j * (kz * u - kx * w), 1j * (kx * v - ky * u)


def cross(u, v, w, a, b, c):
    return v * c - w * b, w * a - u * c, u * b - v * a


def without_divergence(u, v, w, kx, ky, kz):
    squared = kx * kx + ky * ky + kz * kz
    pressure = (kx * u + ky * v + kz * w) / (squared if squared > 0 else 1)
    return u - kx * pressure, v - ky * pressure, w - kz * pressure


def known_energy(t):
    """One eighth, less the integral of the dissipation."""
    r = REYNOLDS
    terms = [
        1,
        -6 / r,
        5 / 48 + 18 / r**2,
        -(5 / 3 + 36 / r**2) / r,
        50 / (99 * 64) + 1835 / (9 * 16 * r**2) + 54 / r**4,
    ]
    return 1 / 8 - 3 / (4 * r) * np.polynomial.Polynomial(terms).integ()(t)


comm = MPI.COMM_WORLD
plan = weir.mpi.Plan(comm, (N, N, N), np.float64, prune="2/3")
# The six fields of velocity and vorticity never exist whole in physical space: each tile of them
# goes through the last inverse transform, the product and the first forward one in the cache.
advection = plan.chain(with_vorticity, "backward", cross, "forward", without_divergence)
damping = sum(k * k for k in plan.wavenumbers()) / REYNOLDS


def rate(spectra):
    return np.array(advection(list(spectra))) - damping * spectra


def energy(spectra):
    return comm.allreduce(np.sum(np.square(plan.backward(list(spectra))))) / (2 * N**3)


x, y, z = np.meshgrid(*(2 * np.pi / N * np.r_[part] for part in plan.input_box), indexing="ij")
velocity = [np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * z]
state = np.array(plan.forward(velocity))

worst = 0.0
for step in range(1, STEPS + 1):
    first = rate(state)
    second = rate(state + STEP / 2 * first)
    third = rate(state + STEP / 2 * second)
    fourth = rate(state + STEP * third)
    state += STEP / 6 * (first + 2 * second + 2 * third + fourth)
    if step % 5 == 0:
        found, known = energy(state), known_energy(step * STEP)
        worst = np.maximum(worst, abs(found - known))
        if comm.rank == 0:
            print(f"t = {step * STEP:.1f}: energy {found:.10f}, by the series {known:.10f}")

# Without the advection, the last would be off by 7e-6.
sys.exit(0 if worst < 1e-8 else 1)
