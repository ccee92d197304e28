"""Ironic's API, without a fault of Debian's Ironic 29 and 35.

There, any update of a node that leaves parent_node alone makes the node its own parent. Such a node cannot be powered on, and is left out
of the list of nodes.
"""

from typing import Any

# This import must come first, because it sets up Ironic's threads.
from ironic.wsgi import application  # noqa: F401

from ironic.api.controllers.v1 import utils

# A release without this function does not have the fault, and never calls the replacement.
authorize_link = getattr(utils, "authorize_node_link_patch", None)


def authorize_changed_link(node: Any, patch: list[dict[str, Any]], field_name: str) -> Any:
    if field_name == "parent_node" and not utils.get_patch_values(patch, "/parent_node"):
        return None
    return authorize_link(node, patch, field_name)


utils.authorize_node_link_patch = authorize_changed_link
