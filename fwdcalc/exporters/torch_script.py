"""A network as a PyTorch script, with an nn.Linear for each layer."""

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.steps import input_of
from fwdcalc.exporters.network_file import setting_literal
from fwdcalc.exporters.scripts import Script, ScriptWriter, block, printing


def torch_script(network: Network, rows: Matrix, about_x: str, archive: str, in_columns: bool) -> Script:
    writer = ScriptWriter(network, "torch.tensor", archive)
    declaring = ["super().__init__()"]
    forward = writer.normalizing()
    loading = ["# nn.Linear keeps a row for each neuron, so each W goes in transposed."]
    for n, layer in enumerate(network.layers, 1):
        declaring.append(f"self.layer{n} = nn.Linear({layer.inputs}, {layer.neurons})")
        forward.append(f"Z{n} = self.layer{n}({input_of(n)})  # (samples, {layer.neurons})")
        forward += [*writer.settling(n), f"A{n} = {_call(layer.activation, n)}"]
        loading += [f"model.layer{n}.weight.copy_(W{n}.T)", f"model.layer{n}.bias.copy_(b{n})"]
    forward.append(f"return A{len(network.layers)}")

    methods = [block("def __init__(self):", declaring), "", block("def forward(self, X):", forward)]
    without_gradients = block("with torch.no_grad():", [*loading, "output = model(X)"])
    running = ["model = Network()", without_gradients, "", printing(in_columns)]
    parts = [
        f"torch.set_default_dtype(torch.float64)\n\n{writer.numbers(rows, about_x)}",
        *writer.own_functions(),
        *writer.settling_functions(),
        block("class Network(nn.Module):", methods),
        "\n".join(running),
    ]
    imports = {"import torch", "from torch import nn"}
    if any("= F." in line for line in forward):
        imports.add("import torch.nn.functional as F")
    return writer.script("PyTorch", imports, parts)


def _call(activation: Activation, n: int) -> str:
    if activation.is_own:
        return f"g{n}(Z{n})"
    return activation.torch.format(z=f"Z{n}", setting=setting_literal(activation))
