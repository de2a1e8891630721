import ctypes
import gc
import multiprocessing
import sys
import threading
import weakref

import numpy as np
import pytest

import torsor

on_gpu = pytest.mark.skipif(torsor.default_device() == "cpu", reason="needs CUDA")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float32"])
def test_numpy_shares_strided_memory_both_ways(dtype):
    array = np.zeros((4, 6), dtype)[::-1, 1::2].T
    tensor = torsor.from_dlpack(array)
    tensor[0, 1] = 1
    for back in (np.from_dlpack(tensor), np.asarray(tensor)):
        assert back.ctypes.data == array.ctypes.data and back.strides == array.strides
    assert array[0, 1] == array.sum() == 1
    assert not np.shares_memory(np.array(tensor), array)
    assert not np.shares_memory(np.asarray(torsor.Tensor(array)), array)
    assert isinstance(array == tensor, torsor.Tensor)


def test_read_only_stays_read_only():
    tensor = torsor.from_dlpack(np.broadcast_to(np.arange(3.0), (2, 3)))
    assert tensor.sum().item() == 6 and not np.asarray(tensor).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        tensor[0] = 1
    with pytest.raises(BufferError):
        tensor.__dlpack__()


def test_a_copy_says_that_it_is_one():
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    for copy, flags in ((True, 2), (None, 0)):
        capsule = torsor.ones(3).__dlpack__(max_version=(1, 0), copy=copy)
        # The flags follow the version, the context and the deleter.
        address = pointer(capsule, b"dltensor_versioned") + 24
        assert ctypes.c_uint64.from_address(address).value == flags


def test_arrays_that_dlpack_cannot_describe_are_copied_but_not_written():
    records = np.array([(1, 2.5), (3, 4.5)], [("id", "u1"), ("x", "f8")])
    for array in (np.array([2.5, 4.5], ">f4"), records["x"], records["x"][:1]):
        assert torsor.Tensor(array).tolist() == torsor.asarray(array).tolist() == array.tolist()
        with pytest.raises((BufferError, ValueError)):
            torsor.neg(array, out=array)


def test_numpy_gives_an_array(device):
    assert torsor.ones(2, device=device).numpy().tolist() == [1, 1]


def test_memory_lives_as_long_as_its_last_user():
    array = np.arange(1000.0)
    alive = weakref.ref(array)
    tensor = torsor.from_dlpack(array)[10:]
    unused = tensor.__dlpack__()
    del array, tensor
    gc.collect()
    assert alive() is not None
    del unused
    assert alive() is None


def test_the_interpreter_exits_cleanly_with_tensors_alive(device, run_python):
    program = (
        "import sys, numpy, torsor\n"
        f"kept = torsor.ones(10**5, device='{device}'); sys.cycle = [kept, kept.__dlpack__()]\n"
        "sys.cycle += [sys.cycle, numpy.asarray(kept), torsor.from_dlpack(numpy.ones(9))]\n"
        "assert 'torch' not in sys.modules"
    )
    done = run_python("-c", program)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_other_threads_run_while_a_kernel_does():
    boxes = torsor.Tensor(np.random.default_rng(0).uniform(0.5, 1, (1000, 10)))
    results = []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a release lets this thread go on
    try:
        worker = threading.Thread(target=lambda: results.append(torsor.box.overlap(boxes, boxes)))
        worker.start()
        assert not results
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert results[0].iou[5, 5] == 1


def total_volume(boxes):
    return torsor.box.overlap(boxes, boxes).volume.sum().item()


@pytest.mark.skipif(torsor.default_device() != "cpu", reason="CUDA does not survive a fork")
def test_a_forked_worker_computes_as_its_parent_does():
    boxes = np.tile([0, 0, 0, 1, 1, 2, 0.0], (100, 1))
    assert total_volume(boxes) == 20000
    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert workers.apply_async(total_volume, [boxes]).get(timeout=60) == 20000
    assert total_volume(boxes) == 20000


def test_jax(device):
    jax = pytest.importorskip("jax")
    array = jax.device_put(np.arange(600, dtype="float32"), jax.devices(device[:4])[0])
    tensor = torsor.from_dlpack(array)
    assert tensor.data() == array.unsafe_buffer_pointer()
    doubled = tensor * 2
    back = jax.numpy.from_dlpack(doubled)
    assert back.unsafe_buffer_pointer() == doubled.data() and back[599] == 1198


@on_gpu
def test_cupy_on_a_stream_of_its_own():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.zeros((4096, 4096), "float32")
        for _ in range(200):
            array += 1
        tensor = torsor.from_dlpack(array[::-1, ::2])
        doubled = tensor * 2
        back = cupy.from_dlpack(doubled)
        assert tensor[-1].data() == array.data.ptr and back.data.ptr == doubled.data()
        assert bool((back == 400).all())
