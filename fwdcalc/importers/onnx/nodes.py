"""Read and describe one node of an ONNX graph."""

from typing import Any

from onnx import NodeProto, helper

from fwdcalc.errors import InputError, quoted
from fwdcalc.importers.chain import refusal

RESHAPING = ("Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze")


def attributes(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def set_attributes(node: NodeProto, **changes: Any) -> None:
    """Set a node's attributes, and remove those given as None."""
    kept = [attribute for attribute in node.attribute if attribute.name not in changes]
    added = [helper.make_attribute(name, value) for name, value in changes.items() if value is not None]
    node.ClearField("attribute")
    node.attribute.extend([*kept, *added])


def domain_name(name: str) -> str:
    """The standard operators' domain has two names."""
    return "" if name == "ai.onnx" else name


def title(node: NodeProto) -> str:
    return f"the {node.op_type} node {quoted(node.name or node.output[0])}"


def unread(node: NodeProto, reason: str) -> InputError:
    settings = ", ".join(f"{name} = {value}"[:40] for name, value in attributes(node).items())
    return refusal(f"{title(node)}{f' ({settings})' if settings else ''}: {reason}")
