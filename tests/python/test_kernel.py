import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import kernelpad

SOURCE = """#include <cuda_bf16.h>
struct Line { float slope; int shift; };
__global__ void affine(Line line, const float* x, float* y) { y[threadIdx.x] = line.slope * x[threadIdx.x] + line.shift; }
__global__ void reverse(int* x) { __shared__ int s[64]; s[threadIdx.x] = x[threadIdx.x]; x[threadIdx.x] = s[63 - threadIdx.x]; }
template <class T> __global__ void twice(T* x) { x[threadIdx.x] = x[threadIdx.x] + x[threadIdx.x]; }
__global__ void store(double value, double* out) { *out = value; printf("stored\\n"); }
__global__ void spin(volatile int* flag) { for (int turn = 0; *flag == 0; ++turn) flag[1] = turn; }
"""


def kernel(name, device="cpu"):
    return kernelpad.Kernel.from_source(SOURCE, name, device=device)


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_arrays_are_updated_in_place():
    x, whole = numpy.arange(8, dtype="float32"), numpy.zeros(16, "float32")
    run = kernel("affine")[1, 8].run((2.0, 1), OnlyDLPack(x), y=whole[::2], expect={"y": 2 * x + 1})
    assert run.verdict == "right" and list(run.buffers) == ["y"]
    assert whole.tolist() == [value for i in range(8) for value in (2 * i + 1, 0)]
    kernel("affine")[1, 8].run({"slope": -1, "shift": 0}, x, x)
    assert x.tolist() == [-i for i in range(8)]


@pytest.mark.parametrize("name, dtype", [("long", "int64"), ("unsigned char", "uint8"), ("double", "float64"),
                                         ("__nv_bfloat16", "float32")])
def test_types_and_shapes_survive(name, dtype):
    x = numpy.asfortranarray(numpy.random.default_rng(1).integers(0, 100, (3, 5)).astype(dtype))
    expected = 2 * x
    kernel(f"twice<{name}>")[1, 15].run(x)
    assert (x == expected).all()


@pytest.mark.parametrize("value", [0.1, -1e-310, 1.7e308, -0.0, float("inf"), float("-inf"), float("nan")])
def test_a_number_arrives_exactly(value):
    out = numpy.ones(1)
    assert kernel("store")[1, 1].run(value, out).output == "stored\n"
    assert repr(float(out[0])) == repr(value)


def test_a_finding_raises_unless_asked_not_to():
    with pytest.raises(kernelpad.KernelError, match="kernel.cu:4") as raised:
        kernel("reverse")[1, 64].check(numpy.arange(64, dtype="int32"))
    assert "race" in {each.kind for each in raised.value.run.findings}
    run = kernel("affine")[1, 8].run((1.0, 1), "rand(8)", "zeros(8)", expect={"y": "x[i]"}, strict=False)
    assert (run.verdict, run.comparisons[0].differing) == ("wrong", 8)


def test_mistakes_are_named():
    x = numpy.ones(9, "float32")
    frozen = numpy.broadcast_to(numpy.float32(0), 8)
    for arguments, words in [((x[:8], x[1:]), "overlaps"), ((x, x.copy(), 1), "no parameter #4"),
                             ((x, numpy.zeros(8, "int32")), "cannot hold"), ((x, frozen), "cannot be changed")]:
        with pytest.raises(kernelpad.Error, match=words):
            kernel("affine")[1, 8].run((0.5, 0), *arguments)
    with pytest.raises(kernelpad.Error, match='kernel.cu:1: identifier "b"'):
        kernelpad.Kernel.from_source("__global__ void k(int* a) { *a = b; }").run()


def test_an_interrupt_leaves_it_usable():
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        kernel("spin")[1, 1].run("zeros(2)")
    assert kernel("store")[1, 1].run(2, "zeros(1)").buffers["out"].tolist() == [2]


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(lambda value: kernel("store")[1, 1].run(value, "zeros(1)"), range(1, 21))
    assert [run.buffers["out"][0] for run in runs] == list(range(1, 21))


def test_a_prediction_is_no_timing():
    slow, fast = (kernel("affine")[4096, 256].predict((1.0, 0), "rand(256)", "zeros(256)", gpu=gpu) for gpu in ("t4", "h100"))
    assert slow.time_us > fast.time_us > fast.low_us and fast.validated and not slow.validated


def test_tensors_on_a_gpu():
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    if not torch.cuda.is_available():
        pytest.skip("This needs a GPU.")
    for x in (torch.arange(8, dtype=torch.bfloat16, device="cuda"), cupy.arange(8, dtype="float32")):
        assert kernel("twice<__nv_bfloat16>", "gpu")[1, 8].time(x).timing.median_us > 0
        assert x.tolist() == [2 * i for i in range(8)]
