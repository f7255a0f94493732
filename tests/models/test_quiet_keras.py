import subprocess
import sys

TRAIN = """
import sys
import numpy as np
from bonecore.models.quiet_keras import keras

network = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
network.compile("sgd", "mse")
network.train_on_batch(np.eye(2), np.ones(2))
print("our own note", file=sys.stderr)
"""


def test_training_leaves_standard_error_to_bonecore():
    done = subprocess.run([sys.executable, "-c", TRAIN], capture_output=True, text=True, check=True)
    assert done.stderr == "our own note\n"
