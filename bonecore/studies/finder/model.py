"""The finder's network: the first five blocks of an ImageNet ResNet-18, and a small head."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from bonecore.imaging.finder.geometry import CLOSE_UP_SIDE
from bonecore.imaging.finder.network import MAPS, VIEWS
from bonecore.saving import write_whole

_BACKBONE = "timm/resnet18.a1_in1k"  # Apache 2.0


def _layer(inputs: int, outputs: int, size: int, dilation: int = 1) -> nn.Module:
    padding = dilation * (size // 2)
    convolution = nn.Conv2d(inputs, outputs, size, 1, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class _Block(nn.Module):
    """A residual block, under the names that the published weights use."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn1, self.bn2 = nn.BatchNorm2d(outputs), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.append(nn.Conv2d(inputs, outputs, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(outputs))

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        return (change + self.downsample(x)).relu()


class Model(nn.Module):
    """Grey pictures (n, 1, rows, columns) to maps (n, 10, rows / 8, columns / 8)."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256))
        published = load_file(hf_hub_download(_BACKBONE, "model.safetensors"))
        published["conv1.weight"] = published["conv1.weight"].sum(dim=1, keepdim=True)
        self.load_state_dict({name: published[name] for name in self.state_dict()})
        for early in (self.conv1, self.bn1, self.layer1):  # edges need no retraining
            early.requires_grad_(False)

        self.context = nn.Sequential(_layer(256, 96, 1), _layer(96, 96, 3, 2), _layer(96, 64, 3))
        self.detail = _layer(128, 64, 1)
        self.head = _layer(64, 64, 3)
        self.maps = nn.Conv2d(64, MAPS, 1)
        nn.init.normal_(self.maps.weight, std=0.01)
        nn.init.constant_(self.maps.bias[: len(VIEWS)], -4)

    def forward(self, pictures: Tensor) -> Tensor:
        x = functional.max_pool2d(self.bn1(self.conv1(pictures)), 3, 2, 1).relu()
        fine = self.layer2(self.layer1(x))
        coarse = functional.interpolate(self.context(self.layer3(fine)), scale_factor=2)
        features = self.head(coarse + self.detail(fine))
        with torch.autocast("cpu", enabled=False):  # offsets need more than three digits
            return self.maps(features.float())

    def save(self, path: Path) -> None:
        """Write an ONNX file for pictures of any size, with its weights at half precision."""
        exported = io.BytesIO()
        torch.onnx.export(
            self.eval(),
            (torch.zeros(1, 1, CLOSE_UP_SIDE, CLOSE_UP_SIDE),),
            exported,
            input_names=["picture"],
            output_names=["maps"],
            dynamic_axes={"picture": {2: "rows", 3: "columns"}, "maps": {2: "y", 3: "x"}},
            opset_version=17,
            dynamo=False,
        )
        model = onnx.load_from_string(exported.getvalue())
        for tensor in model.graph.initializer:
            name, half = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
        write_whole(path, model.SerializeToString())
