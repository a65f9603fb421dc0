"""A network as a PyTorch script, with an nn.Linear for each layer."""

from fwdcalc.convert.network_file import setting_literal
from fwdcalc.convert.scripts import PRINTING, Numbers, Script, has_threshold
from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.network import Network

# Any other activation is F.name(z).
_CALLS = {
    "linear": "{z}",
    "sigmoid": "torch.sigmoid({z})",
    "tanh": "torch.tanh({z})",
    "leaky_relu": "F.leaky_relu({z}, negative_slope={setting})",
    "elu": "F.elu({z}, alpha={setting})",
    "gelu_tanh": 'F.gelu({z}, approximate="tanh")',
    "softplus": "F.softplus({z}, threshold=40)",  # the default of 20 costs float64 some digits
    "hard_sigmoid": "torch.clamp({setting} * {z} + 0.5, 0, 1)",
    "hard_swish": "F.hardswish({z})",
    "softmax": "F.softmax({z}, dim=1)",
    "log_softmax": "F.log_softmax({z}, dim=1)",
    "step": "torch.where({z} == 0, {setting}, ({z} > 0).double())",
    "sign": "torch.where({z} == 0, {setting}, torch.sign({z}))",
}
_SETTLED = '''def settled(layer, inputs):
    """A layer's Z. In floats 0.1 + 0.2 - 0.3 is not quite 0, and that must not flip a threshold."""
    Z = layer(inputs)
    size = inputs.abs() @ layer.weight.abs().T + layer.bias.abs()
    return torch.where(Z.abs() < (layer.in_features + 2) * torch.finfo(Z.dtype).eps * size, 0.0, Z)'''


def torch_script(network: Network, inputs: Matrix, remark: str, archive: str) -> Script:
    numbers = Numbers("torch.tensor", archive)
    scaling, scaled = numbers.normalizing(network)
    data = ["torch.set_default_dtype(torch.float64)"]
    data.append("\n".join([numbers.assigned("X", inputs, f"{inputs.shape}: {remark}"), *scaling]))
    declaring = ["class Network(nn.Module):", "    def __init__(self):", "        super().__init__()"]
    forward = ["", "    def forward(self, X):"]
    if scaling:
        forward.append(
            f"        X = ({scaled}).round(decimals=12)  # without float noise"
            if has_threshold(network)
            else f"        X = {scaled}"
        )
    loading = [
        "model = Network()",
        "with torch.no_grad():",
        "    # nn.Linear keeps a row for each neuron, so each W goes in transposed.",
    ]

    for n, layer in enumerate(network.layers, 1):
        weights = numbers.assigned(f"W{n}", layer.weights, f"{layer.weights.shape}: a column for each neuron")
        data.append(f"{weights}\n{numbers.assigned(f'b{n}', layer.bias)}")
        declaring.append(f"        self.layer{n} = nn.Linear({layer.inputs}, {layer.neurons})")
        before = f"A{n - 1}" if n > 1 else "X"
        z = f"settled(self.layer{n}, {before})" if layer.activation.threshold else f"self.layer{n}({before})"
        forward += [
            f"        Z{n} = {z}  # (samples, {layer.neurons})",
            f"        A{n} = {_call(layer.activation, f'Z{n}')}",
        ]
        loading += [f"    model.layer{n}.weight.copy_(W{n}.T)", f"    model.layer{n}.bias.copy_(b{n})"]

    model = "\n".join([*declaring, *forward, f"        return A{len(network.layers)}"])
    ending = "\n".join([*loading, "    output = model(X)", "", PRINTING])
    imports = [
        "import torch",
        "from torch import nn",
        *["import torch.nn.functional as F"] * ("= F." in model),
    ]
    return numbers.script(
        network, "PyTorch", imports, ["\n\n".join(data), *[_SETTLED] * has_threshold(network), model, ending]
    )


def _call(activation: Activation, z: str) -> str:
    return _CALLS.get(activation.name, f"F.{activation.name}({{z}})").format(
        z=z, setting=setting_literal(activation)
    )
