"""Where PyTorch computes, and in which precision."""

import torch


def accelerator() -> str:
    """Empty if there is none."""
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else ""


def dtype_on(device: str) -> torch.dtype:
    """bfloat16 only where the hardware computes in it natively."""
    if device == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if is_native else torch.float32


def batch_size_on(device: str) -> int:
    """On a processor, small batches keep the activations in its cache."""
    return 4 if device == "cpu" else 64
