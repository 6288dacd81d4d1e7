"""Five programs of kinds that Polybench lacks."""

import numpy as np


def d_dx(f, h):
    return (f[1:-1, 2:] - f[1:-1, :-2]) / (2.0 * h)


def d_dy(f, h):
    return (f[2:, 1:-1] - f[:-2, 1:-1]) / (2.0 * h)


def neighbours(f):
    return f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]


def relax_stream_function(sweeps, psi, omega, h):
    for _sweep in range(sweeps):
        psi[1:-1, 1:-1] = 0.25 * (neighbours(psi) + h * h * omega[1:-1, 1:-1])


def set_wall_vorticity(psi, omega, h, lid):
    omega[0, :] = -2.0 * psi[1, :] / h**2
    omega[-1, :] = -2.0 * psi[-2, :] / h**2 - 2.0 * lid / h
    omega[:, 0] = -2.0 * psi[:, 1] / h**2
    omega[:, -1] = -2.0 * psi[:, -2] / h**2


def cavity(steps, sweeps, psi, omega, dt, viscosity, lid):
    """Flow in a square under a moving lid, as a stream function and a vorticity."""
    h = 1.0 / (psi.shape[0] - 1)
    for _step in range(steps):
        relax_stream_function(sweeps, psi, omega, h)
        set_wall_vorticity(psi, omega, h, lid)
        u = d_dy(psi, h)
        v = -d_dx(psi, h)
        advection = u * d_dx(omega, h) + v * d_dy(omega, h)
        diffusion = (neighbours(omega) - 4.0 * omega[1:-1, 1:-1]) / h**2
        omega[1:-1, 1:-1] += dt * (viscosity * diffusion - advection)


def hyperdiffusion(field, strength, out):
    """A weather model's fourth-order horizontal smoothing, with no flux up the gradient."""
    inner = field[1:-1, 1:-1, :]
    laplacian = (
        field[2:, 1:-1, :] + field[:-2, 1:-1, :] + field[1:-1, 2:, :] + field[1:-1, :-2, :]
    ) - 4.0 * inner
    east = laplacian[1:, 1:-1, :] - laplacian[:-1, 1:-1, :]
    north = laplacian[1:-1, 1:, :] - laplacian[1:-1, :-1, :]
    east_flux = np.where(east * (inner[1:, 1:-1, :] - inner[:-1, 1:-1, :]) < 0.0, east, 0.0)
    north_flux = np.where(north * (inner[1:-1, 1:, :] - inner[1:-1, :-1, :]) < 0.0, north, 0.0)
    divergence = (
        east_flux[1:, :, :] - east_flux[:-1, :, :] + north_flux[:, 1:, :] - north_flux[:, :-1, :]
    )
    out[:] = field[2:-2, 2:-2, :] - strength * divergence


def gravity(position, mass, softening):
    separation = position[np.newaxis, :, :] - position[:, np.newaxis, :]
    squared = np.sum(separation**2, axis=2) + softening**2
    pull = mass / (squared * np.sqrt(squared))
    return np.sum(separation * pull[:, :, np.newaxis], axis=1)


def nbody(position, velocity, mass, dt, softening):
    """One leapfrog step: drift, kick, drift."""
    position += 0.5 * dt * velocity
    velocity += dt * gravity(position, mass, softening)
    position += 0.5 * dt * velocity


def dense(x, weights, bias):
    return np.maximum(x @ weights + bias, 0)


def network(x, w1, b1, w2, b2, w3, b3):
    """Class probabilities from a perceptron with two hidden layers."""
    hidden = dense(dense(x, w1, b1), w2, b2)
    scores = np.exp(hidden @ w3 + b3)
    return scores / np.sum(scores, axis=1)[:, np.newaxis]


def mandelbrot(x, y, steps):
    """For each point of a grid, the steps that its orbit stays within a radius of 2."""
    c = x[np.newaxis, :] + 1j * y[:, np.newaxis]
    z = np.zeros_like(c)
    count = np.zeros(c.shape, dtype=np.int64)
    for _step in range(steps):
        inside = z.real**2 + z.imag**2 <= 4.0
        z[:] = np.where(inside, z * z + c, z)
        count += inside
    return count
