#!/usr/bin/env python3
"""Convert a checkpoint of the GL-POMO authors' program (.pt) into weights for tourd.

It needs no PyTorch, and runs no code from the file: whatever the pickle names, only tensors and
plain containers are built.
"""

import argparse
import itertools
import json
import math
import pickle
import struct
import sys
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any, NamedTuple

# The `struct` code of each kind of storage that weights may have.
NUMBER_CODES = {"FloatStorage": "f", "DoubleStorage": "d", "HalfStorage": "e"}


class Tensor(NamedTuple):
    storage: tuple[Any, ...]  # "storage", its number code, the name of its file, and more
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Ignored(dict[Any, Any]):
    """Stands for any other object, such as the random state of NumPy."""

    def __init__(self, *_: Any) -> None:
        pass

    __setstate__ = append = extend = __init__


class Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: Tensor(*arguments[:4])
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        return NUMBER_CODES.get(name, Ignored)

    def persistent_load(self, storage: Any) -> Any:
        return storage


def float32_bytes(archive: zipfile.ZipFile, folder: str, name: str, tensor: Any) -> bytes:
    if not isinstance(tensor, Tensor) or tensor.storage[1] not in NUMBER_CODES.values():
        raise ValueError(f"{name} is not a tensor of float16, float32 or float64")
    _, code, file, *_ = tensor.storage
    stored = [value for (value,) in struct.iter_unpack("<" + code, archive.read(folder + file))]
    if math.prod(tensor.shape) > len(stored):
        raise ValueError(f"{name} is larger than its storage")
    steps = (
        [index * stride for index in range(size)]
        for size, stride in zip(tensor.shape, tensor.strides, strict=True)
    )
    values = [stored[tensor.offset + sum(step)] for step in itertools.product(*steps)]
    return struct.pack(f"<{len(values)}f", *values)


def convert(path: Path) -> tuple[dict[str, Any], bytes]:
    """Returns the header of the safetensors file, and what follows it."""
    header: dict[str, Any] = {"__metadata__": {"imported_from": path.name}}
    data = bytearray()
    with zipfile.ZipFile(path) as archive:
        top = archive.namelist()[0].split("/")[0]
        checkpoint = Reader(archive.open(f"{top}/data.pkl")).load()
        state = checkpoint.get("model_state_dict") if isinstance(checkpoint, dict) else None
        if not isinstance(state, dict) or "encoder.embedding.weight" not in state:
            raise ValueError("it has no model_state_dict of a GL-POMO model")
        for name, tensor in state.items():
            begin = len(data)
            data += float32_bytes(archive, f"{top}/data/", name, tensor)
            span = [begin, len(data)]
            header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": span}
    return header, bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("weights", type=Path, help="the .safetensors file to write")
    args = parser.parse_args()
    try:
        if args.weights.exists() and args.weights.samefile(args.checkpoint):
            raise ValueError("the weights would overwrite it")
        header, data = convert(args.checkpoint)
        text = json.dumps(header).encode()
        text += b" " * (-len(text) % 8)
        args.weights.write_bytes(struct.pack("<Q", len(text)) + text + data)
    except (OSError, ValueError) as cause:
        sys.exit(f"cannot import {args.checkpoint}: {cause}")
    except Exception:  # a damaged pickle can raise nearly anything
        sys.exit(
            f"cannot import {args.checkpoint}: it is damaged, or not from PyTorch 1.6 or later"
        )
    print(f"Wrote {len(data) // 4} parameters to {args.weights}")


if __name__ == "__main__":
    main()
