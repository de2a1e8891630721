"""Starting Kokkos, forks and signals."""

import os
import signal
import threading
import time

import numpy as np
import pytest

import torsor

on_gpu = pytest.mark.skipif(torsor.default_device() == "cpu", reason="needs a GPU")
on_cpu = pytest.mark.skipif(torsor.default_device() != "cpu", reason="CUDA does not survive a fork")


def test_kokkos_starts_with_the_first_call_and_not_before(run_python):
    program = (
        "import importlib.util, torsor\n"
        "if importlib.util.find_spec('torch'): import torsor.torch\n"
        "print('imported', flush=True); torsor.ones(3)"
    )
    done = run_python("-c", program, KOKKOS_PRINT_CONFIGURATION="1")
    assert done.stdout.startswith("imported") and "Kokkos" in done.stdout


@on_gpu
def test_without_a_gpu_it_imports_and_then_says_why_it_cannot_work(run_python):
    program = "import torsor; print('imported'); torsor.ones(3)"
    done = run_python("-c", program, CUDA_VISIBLE_DEVICES="")
    assert done.stdout == "imported\n" and "ValueError: no GPU can be used" in done.stderr


@on_gpu
def test_a_process_takes_the_gpu_of_its_first_tensor(run_python):
    program = (
        "import torch, torsor.torch\n"
        "last = torch.cuda.device_count() - 1\n"
        "x = torsor.torch.lie.exp('SO3', torch.zeros(3, device=f'cuda:{last}'))\n"
        "assert x[3] == 1 and torch.cuda.current_device() == 0\n"
        "assert torsor.default_device() == f'cuda:{last}'"
    )
    pytest.importorskip("torch")
    done = run_python("-c", program, KOKKOS_DEVICE_ID="99")
    assert done.returncode == 0, done.stderr


def crowd(count):
    return np.random.default_rng(0).uniform(0.5, 1, (count, 10))


@on_cpu
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_another_thread_computes_leaves_a_child_that_can():
    boxes, done = crowd(300), threading.Event()

    def compute():
        while not done.is_set():
            torsor.box.overlap(boxes, boxes)

    worker = threading.Thread(target=compute)
    worker.start()
    try:
        for _ in range(5):
            time.sleep(0.01)
            if (child := os.fork()) == 0:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(60)
                os._exit(int(torsor.box.overlap(boxes, boxes).iou[5, 5] != 1))
            assert os.waitpid(child, 0)[1] == 0
    finally:
        done.set()
        worker.join()


def test_a_signal_ends_a_long_search(run_python):
    # Each of its 2 x 10^10 pairs has to be measured, which would outlast the test.
    program = (
        "import signal, numpy, torsor\n"
        "boxes = numpy.random.default_rng(0).uniform(0.5, 1, (200_000, 10)).astype('float32')\n"
        "signal.signal(signal.SIGALRM, signal.default_int_handler)\n"
        "try:\n"
        "    signal.setitimer(signal.ITIMER_REAL, 0.5); torsor.box.overlap_within(boxes, 0.999)\n"
        "except KeyboardInterrupt:\n"
        "    print(torsor.box.overlap_within(boxes[[0, 0]]).iou.tolist())"
    )
    assert run_python("-c", program).stdout == "[1.0]\n"


def test_no_boxes_take_no_time_however_many_frames_they_are_in():
    none = torsor.zeros((1 << 40, 0, 7))
    assert torsor.box.overlap(none, none).iou.shape == (1 << 40, 0, 0)
    assert torsor.box.overlap_backward(None, None, none, none).a.shape == none.shape
