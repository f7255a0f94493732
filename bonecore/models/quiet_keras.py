"""Keras on TensorFlow, without their start-up chatter. Importing this takes seconds."""

import logging
import os
from pathlib import Path

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)

# The note on oneDNN is written from C++ before any log level is read. The one setting that stops
# it turns oneDNN off, and changes the results.
with Path(os.devnull).open("wb") as _nowhere:
    _stderr = os.dup(2)
    os.dup2(_nowhere.fileno(), 2)
    try:
        import keras
    finally:
        os.dup2(_stderr, 2)
        os.close(_stderr)

__all__ = ["keras"]
