"""How often each grey level occurs in an image."""


def histogram(image: uint8[H, W], counts: int64[256]):
    counts[:] = 0
    for i, j in map[0:H, 0:W]:
        counts[image[i, j]] += 1
