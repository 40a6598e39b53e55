"""Pretrained models that turn pictures, or texts, into vectors. Each module has one runtime."""

import os

# The libraries report their use by default, and read these switches as they are imported.
# Only the modules of this package import them, so this comes first in every process.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Or transformers asks a service at Hugging Face to convert each old-style model that it loads.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
