"""A pretend CUDA GPU for a CPU-only machine.

    with pretend_cuda() as gpu:
        run = ecf.train(data, ecf.Settings(device="cuda"))
    gpu.launches, gpu.waits

Its tensors hold real CPU numbers. Python sees them on "cuda"; C++ sees them on "meta", so autograd and
composite operations carry the device along by themselves. It raises where CUDA would: tensors or generators
on different devices, NumPy on a device tensor, and an operation that has no CUDA kernel.
It cannot see limits inside a kernel (dtypes, sizes), waits inside one, memory, NCCL or speed.
It uses private torch APIs, as of torch 2.13.
"""

import re
import sys
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import torch
import torch._dynamo  # optimisers import it, which cannot be done in the disguise
import torchgen
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

aten, Tensor, RealGenerator = torch.ops.aten, torch.Tensor, torch.Generator
CPU, META, CUDA = (torch.device(name) for name in ("cpu", "meta", "cuda:0"))
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
WAITING = {aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.bincount, aten.equal}
WAITING |= {aten._unique2, aten.unique_dim, aten.unique_consecutive, aten._linalg_eigh}
FREE = {aten.empty, aten.new_empty, aten.empty_like, aten.empty_strided, aten.new_empty_strided}
FREE |= {aten._unsafe_view}


class OnGpu(Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, real):
        shape = (real.shape, real.stride(), real.storage_offset())
        self = Tensor._make_wrapper_subclass(cls, *shape, dtype=real.dtype, device=META)
        self.real_values = real
        return self

    def __repr__(self):
        return f"OnGpu({self.real_values!r})"

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        raise RuntimeError(f"{func} used the pretend GPU from another thread, or after it was removed")


class Generator(RealGenerator):
    def __new__(cls, device="cpu"):
        self = super().__new__(cls)
        self.where = CUDA if _is_cuda(device) else CPU
        return self

    def __init__(self, device="cpu"):
        pass

    device = property(lambda self: self.where)


def _pinned(tensor):
    copy = tensor.clone()
    copy.pinned = True
    return copy


def _is_cuda(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


@cache
def _without_cuda_kernel():
    """From torch's own table of operations, which CPU builds also carry."""
    text = (Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml").read_text("utf-8")
    entries = {entry.split("(")[0]: re.sub("#.*", "", entry) for entry in text.split("\n- func: ")[1:]}
    lacking = {
        n for n, e in entries.items() if " dispatch:" in e and not re.search(r"\bCUDA\b|Composite|ufunc", e)
    }
    delegates = {n: found[1] for n, e in entries.items() if (found := re.search(r"_delegate: (\S+)", e))}
    return (lacking - set(delegates)) | {name for name, other in delegates.items() if other in lacking}


class Gpu(TorchDispatchMode):
    """`launches` counts operations (each is one kernel or more); `waits` counts by the line that waits."""

    def __init__(self):
        super().__init__()
        self.launches, self.waits = Counter(), Counter()

    def wait(self, why):
        frame = sys._getframe()
        while frame.f_back and "ecf_core" not in frame.f_code.co_filename:
            frame = frame.f_back
        self.waits[f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno} {why}"] += 1

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, op = dict(kwargs or {}), func.overloadpacket
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        here, target = any(isinstance(t, OnGpu) for t in tensors), kwargs.get("device")
        if not here and target != META:
            return func(*args, **kwargs)
        stays = target in (None, META)
        if op in (aten._to_copy, aten.copy_):
            crosses = len({isinstance(t, OnGpu) for t in tensors} | {stays}) > 1
            if (
                crosses
                and tensors[-1].dim()
                and not (kwargs.get("non_blocking") and hasattr(args[0], "pinned"))
            ):
                self.wait("copy")
        else:
            self._check(func, args, tensors)
        if not func.is_view and op not in FREE:
            self.launches[op.__name__] += 1
        if target:
            kwargs["device"] = CPU
        wrappers = {id(t.real_values): t for t in tensors if isinstance(t, OnGpu)}
        args, kwargs = tree_map_only(OnGpu, lambda t: t.real_values, (args, kwargs))
        result = func(*args, **kwargs)
        if not stays or (op is aten.copy_ and not isinstance(tensors[0], OnGpu)):
            return result
        kept = wrappers if func._schema.is_mutable else {}
        return tree_map_only(Tensor, lambda t: kept[id(t)] if id(t) in kept else OnGpu(t), result)

    def _check(self, func, args, tensors):
        op, strays = func.overloadpacket, [t for t in tensors if not isinstance(t, OnGpu)]
        if op in INDEXING and isinstance(args[0], OnGpu):  # indices may be on the CPU
            indices = [index for index in args[1] if index is not None]
            strays = [t for t in strays if not any(t is index for index in indices)]
            if any(index.dtype == torch.bool or not isinstance(index, OnGpu) for index in indices):
                self.wait("index")
        written_to = args[0] if func._schema.is_mutable and args else None
        if any(t.dim() or t is written_to for t in strays):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {func}")
        if func.name().removeprefix("aten::") in _without_cuda_kernel():
            raise NotImplementedError(f"{func} has no CUDA kernel")
        if op in WAITING:
            self.wait(op.__name__)


class Disguise(TorchFunctionMode):
    """Turns "cuda" into "meta" on the way in, and back on the way out."""

    def __init__(self, gpu):
        super().__init__()
        self.gpu = gpu

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func is torch.device:
            return func(*args, **(kwargs or {}))
        args = [META if _is_cuda(value) else value for value in args]
        kwargs = {name: META if _is_cuda(value) else value for name, value in (kwargs or {}).items()}
        here = bool(args) and isinstance(args[0], OnGpu)
        random = kwargs.get("generator")
        if random and _is_cuda(random.device) != (here or kwargs.get("device") == META):
            raise RuntimeError(f"The generator of {func.__name__} is on another device")
        if func in (torch.tensor, torch.as_tensor, torch.asarray) and kwargs.get("device") == META:
            return args[0] if here else func(*args, **kwargs | {"device": CPU}).to(META)
        if func in (torch.sparse_csr_tensor, torch.sparse.sampled_addmm):
            return self._sparse(func, args, kwargs)
        if not here:
            return func(*args, **kwargs)
        if func == Tensor.device.__get__:
            return CUDA
        if func in (Tensor.numpy, Tensor.__array__):
            raise TypeError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
        if func is Tensor.tolist:
            return args[0].cpu().tolist()
        if func is Tensor.new_tensor:
            return torch.tensor(args[1], dtype=args[0].dtype).to(META)
        if func is Tensor.__setitem__ and isinstance(args[2], int | float):
            args[2] = torch.tensor(args[2], dtype=args[0].dtype)
        if func is Tensor.backward:  # custom backward functions have to see the disguise too
            with self:
                engine = torch.autograd.Variable._execution_engine
                return engine.run_backward(
                    (args[0],), (torch.ones_like(args[0]),), False, False, (), True, True
                )
        return func(*args, **kwargs)

    def _sparse(self, func, args, kwargs):
        """A sparse tensor stays a plain one with a mark, as a wrapper cannot have its layout."""
        places = {isinstance(t, OnGpu) or hasattr(t, "on_gpu") for t in args if isinstance(t, Tensor)}
        if len(places) > 1:
            raise RuntimeError(f"Expected all tensors to be on the same device, in {func.__name__}")
        result = func(*tree_map(lambda t: getattr(t, "real_values", t), args), **kwargs)
        if places == {True}:
            self.gpu.launches[func.__name__] += 1
            values = OnGpu(result.values())
            result.on_gpu, result.values = True, lambda: values
        return result


@contextmanager
def pretend_cuda():
    gpu = Gpu()
    with (
        patch("torch.cuda.is_available", lambda: True),
        patch.object(Tensor, "pin_memory", _pinned),
        patch(
            "torch.optim.Optimizer._accelerator_graph_capture_health_check", lambda self: None, create=True
        ),
        patch("torch.Generator", Generator),
        torch.autograd.set_multithreading_enabled(False),
        gpu,
        Disguise(gpu),
    ):
        yield gpu
