STEPS = 10


def split_step(psi: complex128[N], V: float64[N]):
    """Advances i dpsi/dt = -psi'' / 2 + V psi on a ring of length 2 pi, by Strang splitting.

    The potential acts on the values and the kinetic energy on the spectrum, each as a phase. A
    whole step becomes one pass over psi, in place.
    """
    dt = 0.01
    k = np.fft.fftfreq(N, 1 / N)
    half_kick = np.exp(-0.5j * dt * V)
    drift = np.exp(-0.5j * dt * k**2)
    for _ in range(STEPS):
        psi[:] = half_kick * np.fft.ifft(drift * np.fft.fft(half_kick * psi))
