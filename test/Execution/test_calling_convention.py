"""Compiled functions called on the caller's own memory, through cwise-c/Runtime.h."""

import concurrent.futures
import ctypes
import multiprocessing

import numpy as np
import pytest

from harness import Program, assert_same
from harness.driver import is_simulated
from harness.library import BAD_ARGUMENT, BAD_SHAPE, CUDA, OK, Library, describe

VIEWS = {
    "offset": lambda x: x.ravel()[1 : 1 + 37 * 41].reshape(37, 41),
    "reversed": lambda x: x[36::-1, 40::-1],
    "transposed": lambda x: x[:41, :37].T,
    "stepped": lambda x: x[:74:2, :123:3],
    "padded": lambda x: x[3:40, 5:46],
}


def random(*shape):
    return np.random.default_rng(shape).uniform(1, 2, shape).astype(np.float32)


@pytest.fixture
def build(tmp_path):
    """Compiles x + 2 * y, for matrices."""
    program = Program("dynamic")
    x, y = (program.argument(random(2, 2)) for _ in range(2))
    source = program.text(program.op("broadcast_add", x, program.op("add", y, y)))
    return lambda target: Library.compile(tmp_path, source, target)


def test_query_gives_shapes_without_reading_elements(build, target):
    unreadable = [describe(np.empty(shape, np.float32)) for shape in ((5, 1), (1, 7))]
    for tensor in unreadable:
        tensor.data = None
    assert build(target).query(unreadable, 1) == [(5, 7)]


def test_views_are_read_and_written_in_place(build, target):
    library = build(target)
    for read in VIEWS.values():
        for written in VIEWS.values():
            x, y = read(random(80, 130)), random(37, 1)
            got, expected = np.zeros((2, 80, 130), np.float32)
            written(expected)[...] = x + 2 * y
            assert library.run([x, y], [written(got)]) == OK, library.last_error
            assert_same(got, expected)


@pytest.mark.parametrize(
    "other", [lambda a: a, lambda a: a[::-1], lambda a: a.T, lambda a: a[:1], lambda a: a[:, 7:8]]
)
def test_result_may_overlap_arguments(build, target, other):
    a = random(300, 300)
    expected = a + 2 * other(a)
    assert build(target).run([a, other(a)], [a]) == OK
    assert_same(a, expected)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_numbers_need_only_be_aligned_as_their_parts(tmp_path, target, dtype):
    x, got = (np.arange(141, dtype=dtype(0).real.dtype)[1:].view(dtype) for _ in range(2))
    program = Program("dynamic")
    source = program.text(program.op("conj", program.argument(x)))
    assert Library.compile(tmp_path, source, target).run([x], [got]) == OK
    assert_same(got, x.conj())


def test_unfit_tensors_are_refused(build, target):
    library, fit = build(target), random(2, 3)
    misaligned = np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3)
    for arguments, result, status, cause in [
        ([fit], fit, BAD_ARGUMENT, "has 2 arguments"),
        ([fit, fit.astype(np.float64)], fit, BAD_ARGUMENT, "argument 1 must be tensor<?x?xf32>"),
        ([fit[0], fit], fit, BAD_ARGUMENT, "but is tensor<3xf32>"),
        ([fit, misaligned], fit, BAD_ARGUMENT, "argument 1 is not aligned"),
        ([fit, fit], random(3, 2), BAD_ARGUMENT, "result 0 must be tensor<2x3xf32>"),
        ([fit, fit], np.broadcast_to(random(3), (2, 3)), BAD_ARGUMENT, "stride of 0"),
        ([fit, random(2, 5)], fit, BAD_SHAPE, "2x3 with 2x5"),
    ]:
        assert library.run(arguments, [result]) == status
        assert cause in library.last_error


def test_calls_from_many_threads(build, target):
    library = build(target)

    def is_right(rows):
        x = random(rows, 40 if target.is_gpu else 4000)
        result = np.empty_like(x)
        return library.run([x, x], [result]) == OK and np.array_equal(result, x + 2 * x)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(100, 132)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_call_after_fork(build, cpu):
    library, x = build(cpu), random(1000, 1000)

    def check():
        result = np.empty_like(x)
        assert library.run([x, x], [result]) == OK
        assert_same(result, x + 2 * x)

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_device_memory_at_any_offset_on_the_callers_stream(build, cuda):
    library = build(cuda)
    runtime, driver = library.symbols, ctypes.CDLL("libcuda.so.1")
    memory = random(3, 4096)
    size, host = ctypes.c_size_t(memory.nbytes), ctypes.c_void_p(memory.ctypes.data)
    device, context, stream = (ctypes.c_void_p() for _ in range(3))
    assert runtime.cwiseAllocate(CUDA, size, ctypes.byref(device)) == OK
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == 0
    assert driver.cuStreamCreate(ctypes.byref(stream), 0) == 0

    for offsets in [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3), (1, 2, 3)]:
        x, y, result = (
            row[at : at + 4000].reshape(40, 100) for row, at in zip(memory, offsets, strict=True)
        )
        assert runtime.cwiseCudaUpload(device, host, size) == OK
        *arguments, output = (
            describe(view, device.value + view.ctypes.data - host.value) for view in (x, y, result)
        )
        assert library.run(arguments, [output], stream) == OK, library.last_error
        assert driver.cuStreamSynchronize(stream) == 0
        result[...] = x + 2 * y
        got = np.empty_like(memory)
        assert runtime.cwiseCudaDownload(ctypes.c_void_p(got.ctypes.data), device, size) == OK
        assert_same(got, memory)

    runtime.cwiseFree(CUDA, device)
    assert driver.cuStreamDestroy_v2(stream) == 0
    assert driver.cuCtxPopCurrent_v2(ctypes.byref(context)) == 0


def outer_sum(rows, columns):
    program = Program("dynamic")
    random_bytes = np.random.default_rng(0).integers(-128, 128, rows + columns, np.int8)
    x, y = random_bytes[:rows, None], random_bytes[None, rows:]
    total = program.op("broadcast_add", program.argument(x), program.argument(y))
    return program.text(total), x, y


def test_index_width_follows_the_result(tmp_path, target):
    """The result has more than 2^31 elements, though the operands are small."""
    if target.name == "cuda" and is_simulated():
        pytest.skip("too many elements to simulate")
    source, x, y = outer_sum(65536, 32769)
    library = Library.compile(tmp_path, source, target)
    result = np.empty((x.size, y.size), np.int8)
    assert library.run([x, y], [result]) == OK, library.last_error
    for start in range(0, x.size, 64):
        assert np.array_equal(result[start : start + 64], x[start : start + 64] + y)


@pytest.mark.parametrize("columns", [4096, 4099, 1001, 4112])
@pytest.mark.parametrize("offset", [0, 5])
def test_stores_past_the_caches_at_any_alignment(build, cpu, columns, offset):
    x, y = random(5_000_000 // columns, columns), random(1, columns)
    memory = np.zeros(x.size + 64, np.float32)
    start = -memory.ctypes.data % 64 // 4 + offset
    assert build(cpu).run([x, y], [memory[start : start + x.size].reshape(x.shape)]) == OK
    assert_same(memory, np.pad((x + 2 * y).ravel(), (start, 64 - start)))


def test_results_that_replace_each_others_arguments(tmp_path, target):
    """Only the last launch to read an argument may overwrite it."""
    program = Program()
    x, y = program.argument(random(50, 70)), program.argument(random(50, 70) + 1)
    doubled = program.op("add", x, x)
    largest = program.reduce("reduce_max", doubled, [1], keepdims=True)
    results = [doubled, program.op("broadcast_mul", program.op("sub", x, y), largest)]
    library = Library.compile(tmp_path, program.text(*results), target)
    for order in (1, -1):
        arrays = [array.copy() for array in program.inputs]
        assert library.run(arrays, arrays[::order]) == OK
        for got, value in zip(arrays[::order], results, strict=True):
            assert_same(got, value.expected())
