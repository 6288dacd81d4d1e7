"""Each `case_` function is a small program in the style of scientific NumPy code."""


def case_radial_profile(A, B, n):
    radius, data = np.abs(A.ravel()), B.ravel()
    counts = np.histogram(radius, n)[0]
    by_histogram = np.histogram(radius, n, weights=data)[0] / counts
    by_masks = np.zeros(n, dtype=np.float64)
    for i in range(n):
        inner, outer = radius.max() * i / n, radius.max() * (i + 1) / n
        ring = data[np.logical_and(inner <= radius, radius < outer)]
        by_masks[i] = ring.mean()
    return by_histogram, by_masks


def case_escape_time_with_masks(n, s):
    points = np.linspace(-2, s, 2 * n, dtype=np.float64) + np.linspace(-1, 1, n)[:, None] * 1j
    steps = np.zeros(points.shape, dtype=np.int64)
    orbit = np.zeros(points.shape, dtype=np.complex128)
    for step in range(6):
        bounded = np.less(abs(orbit), 2.0)
        steps[bounded] = step
        orbit[bounded] = orbit[bounded] ** 2 + points[bounded]
    steps[steps == 5] = 0
    return orbit, steps


def case_escape_time_with_survivors(n, s):
    rows, columns = np.mgrid[0:n, 0 : n + 2]
    points = np.linspace(-2, s, n)[rows] + np.linspace(-1, 1, n + 2)[columns] * 1j
    steps = np.zeros(points.shape, dtype=np.int64)
    rows.shape = columns.shape = points.shape = n * (n + 2)
    orbit = np.zeros(points.shape, np.complex128)
    for step in range(8):
        if not len(orbit):
            break
        np.multiply(orbit, orbit, orbit)
        np.add(orbit, points, orbit)
        gone = np.abs(orbit) > 2.0
        steps[rows[gone], columns[gone]] = step + 1
        np.logical_not(gone, gone)
        orbit, points = orbit[gone], points[gone]
        rows, columns = rows[gone], columns[gone]
    return steps.T


def gravity(position, mass):
    gaps = [position[:, k : k + 1].T - position[:, k : k + 1] for k in range(3)]
    cubes = sum(gap**2 for gap in gaps)
    cubes[cubes > 0] = cubes[cubes > 0] ** (-1.5)
    return np.hstack([(gap * cubes) @ mass for gap in gaps]), cubes


def case_bodies(A, x, n, s):
    position, mass = A[:3].T, np.abs(x)[:, None]
    velocity = np.ones_like(position)
    velocity -= np.mean(mass * velocity, axis=0) / np.mean(mass)
    energy = np.ndarray(n + 1, dtype=np.float64)
    pull, cubes = gravity(position, mass)
    energy[0] = np.sum(np.triu(-(mass * mass.T) * np.cbrt(cubes), 1))
    for i in range(n):
        velocity += pull * s / 64
        position += velocity * s / 64
        pull, cubes = gravity(position, mass)
        energy[i + 1] = np.sum(np.triu(-(mass * mass.T) * np.cbrt(cubes), 1))
    return energy


def convolve_images(images, weights):
    k = weights.shape[0]
    height, width = images.shape[1] - k + 1, images.shape[2] - k + 1
    output = np.empty((images.shape[0], height, width, weights.shape[3]), dtype=np.float64)
    for i in range(height):
        for j in range(width):
            window = images[:, i : i + k, j : j + k, :, np.newaxis]
            output[:, i, j, :] = np.sum(window * weights[np.newaxis], axis=(1, 2, 3))
    return output


def pool(x):
    output = np.empty([x.shape[0], x.shape[1] // 2, x.shape[2] // 2, x.shape[3]], dtype=x.dtype)
    for i in range(x.shape[1] // 2):
        for j in range(x.shape[2] // 2):
            output[:, i, j, :] = np.max(x[:, 2 * i : 2 * i + 2, 2 * j : 2 * j + 2, :], axis=(1, 2))
    return output


def case_small_network(I, W, A, n):
    x = np.maximum(convolve_images(I, W), 0)
    x = (x - np.mean(x, axis=0, keepdims=True)) / np.sqrt(np.std(x, axis=0, keepdims=True) + 1e-5)
    x = pool(x)
    x = np.reshape(x, (n - 3, 3 * (n - 1)))
    x = x[:, :4] @ A
    x = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return x / np.sum(x, axis=-1, keepdims=True)


def case_self_sorting_transform(Z, n):
    radix, stages = n - 3, n - 2
    size = radix**stages
    rows, columns = np.mgrid[0:radix, 0:radix]
    butterfly = np.exp(-2.0j * np.pi * rows * columns / radix)
    digit, offset = np.mgrid[0:radix, 0:size]
    for i in range(stages):
        done, left = radix**i, radix ** (stages - i - 1)
        swapped = np.transpose(np.reshape(Z, (done, radix, left)), axes=(1, 0, 2))
        angles = digit[:, :done] * offset[:, :done] / radix ** (i + 1)
        twiddles = np.repeat(np.reshape(np.exp(-2.0j * np.pi * angles), (radix, done, 1)), left, 2)
        turned = np.reshape(swapped, (size,)) * np.reshape(twiddles, (size,))
        Z[:] = np.reshape(butterfly @ np.reshape(turned, (radix, size // radix)), (size,))


def case_contour(S, A, z, n):
    moments = np.zeros((4, n + 2), dtype=np.complex128)
    for point in z:
        matrix = np.zeros((4, 4), dtype=np.complex128)
        for k in range(3):
            matrix += np.power(point, 1 / 2 - k) * (S + k)
        x = np.linalg.inv(matrix) @ A if n == 2 else np.linalg.solve(matrix, A)
        if abs(point) < 2.0:
            x = -x
        moments += point * x
    return moments


def case_batched_product(T, S, n):
    a, b, c = n - 3, n - 2, n - 1
    T[:] = np.reshape(np.reshape(T, (a, b, 1, c)) @ S, (a, b, c))


def case_recurrence(x):
    r = x / 8
    y = np.empty_like(r)
    alpha, beta = -r[0], 1.0
    y[0] = alpha
    for k in range(1, r.shape[0]):
        beta *= 1.0 - alpha * alpha
        alpha = -(r[k] + np.dot(np.flip(r[:k]), y[:k])) / beta
        y[:k] += alpha * np.flip(y[:k])
        y[k] = alpha
    return y


def case_factor_and_paths(S, K):
    S[:] = np.linalg.cholesky(S) + np.triu(S, k=1)
    paths = np.abs(K[:, :4])
    for k in range(paths.shape[0]):
        paths[:] = np.minimum(paths[:], np.add.outer(paths[:, k], paths[k, :]))
    return paths


def case_sparse_product(p, x, y):
    starts = np.sort(p)[::2].astype(np.uint32)
    result = np.empty(starts.size - 1, x.dtype)
    for i in range(starts.size - 1):
        columns = p[starts[i] : starts[i + 1]]
        result[i] = x[starts[i] : starts[i + 1]] @ y[columns]
    return result


def case_checksum(u):
    crc = 0xFFFF
    for byte in u:
        bits = 0xFF & byte
        for _ in range(0, 8):
            crc = (crc >> 1) ^ 0x8408 if (crc & 1) ^ (bits & 1) else crc >> 1
            bits >>= 1
    return ~crc & 0xFFFF


def case_clusters(A):
    points = A.T
    centres = points[:2].copy()
    for _ in range(3):
        labels = np.argmin(np.linalg.norm(points[:, None] - centres, axis=2), axis=1)
        centres = np.array([points[labels == k].mean(axis=0) for k in range(len(centres))])
    return centres, np.bincount(labels, minlength=2)[:2].max()


def case_conjugate_gradients(S, x):
    b = x[:4]
    solution = np.zeros_like(b)
    residual = direction = b - S @ solution
    while np.linalg.norm(residual) > 1e-13:
        pushed = S.dot(direction)
        step = residual @ residual / (direction @ pushed)
        solution += step * direction
        following = residual - step * pushed
        direction = following + following @ following / (residual @ residual) * direction
        residual = following
    return solution


def case_life(A, n):
    cells = A > 0
    for _ in range(n):
        near = sum(np.roll(cells, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
        cells = (near == 3) | (cells & (near == 2))
    return cells
