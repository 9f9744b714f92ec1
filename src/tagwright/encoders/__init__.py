"""Pretrained sentence encoders, run by ONNX Runtime. They need the `encoder` extra."""

from tagwright.encoders.encoder import Encoder, load_encoder

__all__ = ["Encoder", "load_encoder"]
