"""Where a network runs, in what precision, and with which other processes."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor, distributed

from tagwright.compute.threads import thread_count
from tagwright.errors import InputError
from tagwright.taggers.neural.launch import process_count
from tagwright.taggers.neural.settings import TrainingSettings

Value = TypeVar("Value")


def open_device(name: str) -> torch.device:
    if os.environ.get("TAGWRIGHT_THREADS"):
        torch.set_num_threads(thread_count())
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device. Leave out device=cuda to use the CPU.")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))


def on_own_thread(work: Callable[[], Value]) -> Value:
    """Do the work of all threads but the main one on a single thread.

    PyTorch starts a team of threads for each that calls it, and two teams slow each other down.
    """
    if threading.current_thread() is threading.main_thread():
        return work()
    return _own_thread(os.getpid()).submit(work).result()


@cache
def _own_thread(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


def training_precision(settings: TrainingSettings, device: torch.device) -> torch.autocast:
    """bfloat16 products where the processor has them; anywhere else they are emulated, slowly."""
    native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    wanted = native if settings.precision == "auto" else settings.precision == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Draw from this seed, and leave the caller's own random numbers as they were."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.default_generators[device.index].manual_seed(seed)
        yield


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """Connect to the other processes, where torchrun started several."""
    if process_count() == 1 or distributed.is_initialized():
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def agreed(value: Value) -> Value:
    """The first process's value, so that all of them decide alike."""
    box = [value]
    if process_count() > 1:
        distributed.broadcast_object_list(box)
    return box[0]


def add_up_gradients(parameters: list[Tensor]) -> None:
    """Give every process the sum of all their gradients, in one exchange."""
    if process_count() == 1:
        return
    own = [torch.zeros_like(one) if one.grad is None else one.grad for one in parameters]
    total = torch.cat([gradient.reshape(-1) for gradient in own])
    distributed.all_reduce(total)
    sizes = [gradient.numel() for gradient in own]
    for one, gradient in zip(parameters, torch.split(total, sizes), strict=True):
        one.grad = gradient.view_as(one)
