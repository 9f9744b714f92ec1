"""Pretrained sentence encoders, run by ONNX Runtime. They need the `encoder` extra."""

from tagwright.encoders.encoder import Encoder, chosen_encoder, load_encoder

__all__ = ["Encoder", "chosen_encoder", "load_encoder"]
