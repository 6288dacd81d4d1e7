"""Weir compiles NumPy functions for CPUs and GPUs.

@weir.program
def scale(a, x):
    return a * x
"""

from weir import fft, mpi
from weir._core import DeviceArray, Error, to_device
from weir._core import version as __version__
from weir._language import (
    ArrayType,
    ElementType,
    Size,
    map,
    planar,
    reduce,
    split,
    strided,
    symbol,
)
from weir._profile import Profile, Progress
from weir._program import Program, load, parse, program
from weir._streams import Stream, atomic_add, atomic_cas, atomic_min, consume, stream

bool = bool_ = ElementType("bool")
int8 = ElementType("int8")
int16 = ElementType("int16")
int32 = ElementType("int32")
int64 = ElementType("int64")
uint8 = ElementType("uint8")
uint16 = ElementType("uint16")
uint32 = ElementType("uint32")
uint64 = ElementType("uint64")
float32 = ElementType("float32")
float64 = ElementType("float64")
complex64 = ElementType("complex64")
complex128 = ElementType("complex128")

__all__ = [
    "ArrayType",
    "DeviceArray",
    "ElementType",
    "Error",
    "Profile",
    "Program",
    "Progress",
    "Size",
    "Stream",
    "__version__",
    "atomic_add",
    "atomic_cas",
    "atomic_min",
    "bool_",
    "complex64",
    "complex128",
    "consume",
    "fft",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "load",
    "map",
    "mpi",
    "parse",
    "planar",
    "program",
    "reduce",
    "split",
    "stream",
    "strided",
    "symbol",
    "to_device",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
