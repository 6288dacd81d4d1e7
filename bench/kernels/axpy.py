def axpy(a: float64, X: float64[N], Y: float64[N], Z: float64[N]):
    Z[:] = a * X + Y
