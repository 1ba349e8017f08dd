"""A pretend accelerator. Its tensors are on the CPU, say they are not, and refuse what a device would."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("mps", 0)

_MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "view_as", "expand_as"}


def is_on_device(tensor):
    """The mark is on the storage, so that views and parameters share it."""
    return getattr(tensor.untyped_storage(), "is_pretend", False)


def _tensors(values):
    return [one for one in tree_leaves(values) if isinstance(one, torch.Tensor)]


def _put_on_device(result):
    for tensor in _tensors(result):
        if tensor.dtype == torch.float64:
            raise TypeError("The accelerator has no float64.")
        tensor.untyped_storage().is_pretend = True
    return result


def _move(tensor, *args, **kwargs):
    """`Tensor.to`."""
    if args and isinstance(args[0], torch.Tensor):
        is_wanted_there, dtype = is_on_device(args[0]), args[0].dtype
    else:
        kwargs.pop("copy", None)
        device, dtype, _, _ = torch._C._nn._parse_to(*args, **kwargs)
        if device is not None and device.type == "meta":
            return tensor.to(device, dtype)
        is_wanted_there = is_on_device(tensor) if device is None else device.type == DEVICE.type
    moved = tensor.to(dtype or tensor.dtype, copy=is_wanted_there != is_on_device(tensor))
    return _put_on_device(moved) if is_wanted_there else moved


class PretendAccelerator(TorchFunctionMode):
    """`calls` has the name of each function that ran on the device, and `cpu_calls` those of the others."""

    def __init__(self):
        super().__init__()
        self.calls, self.cpu_calls = set(), set()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), getattr(func, "__name__", "")
        if func == torch.Tensor.device.__get__:
            return DEVICE if is_on_device(args[0]) else func(*args)
        if func == torch.Tensor.to:
            return _move(*args, **kwargs)
        if func == torch.Tensor.cpu:
            return _move(args[0], "cpu")
        if func == torch.Tensor.type_as:
            return _move(*args)
        if kwargs.get("device") is not None and name != "_parse_to":
            is_wanted_there = torch.device(kwargs["device"]).type == DEVICE.type
            if is_wanted_there:
                kwargs["device"] = "cpu"
            result = func(*args, **kwargs)
            if not isinstance(result, torch.Tensor) or result.is_meta:
                return result
            is_shared = any(result is one for one in _tensors(args))
            result = result.clone() if is_shared else result
            return _put_on_device(result) if is_wanted_there else result

        tensors = _tensors((args, kwargs))
        if name in _MAY_MIX or not any(map(is_on_device, tensors)):
            self.cpu_calls.add(name)
            return func(*args, **kwargs)
        if name in ("numpy", "__array__"):
            raise TypeError("A tensor on the accelerator cannot become an array. Call cpu() first.")
        if name in ("__getitem__", "__setitem__"):  # An index may be on the CPU.
            tensors = _tensors((args[0], args[2:]))
        if any(one.ndim and not is_on_device(one) for one in tensors):
            raise RuntimeError(f"{name} got tensors on both the accelerator and the CPU.")
        self.calls.add(name)
        return _put_on_device(func(*args, **kwargs))
