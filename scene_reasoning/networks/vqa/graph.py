"""Scene graph aware attention (equations 4 to 7). Each step is added to its input."""

from torch import Tensor, nn


class Ends(nn.Module):
    """Edge features as a linear map of the two nodes concatenated. It is computed for each node and then summed, which is cheaper."""

    def __init__(self, width: int, edge_width: int) -> None:
        super().__init__()
        self.both = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * edge_width))

    def forward(self, nodes: Tensor) -> Tensor:
        sources, targets = self.both(nodes).chunk(2, -1)
        return sources[:, :, None] + targets[:, None]


class Twinning(nn.Module):
    """Twinning attention: gates each node by the means of its outgoing and incoming edges, then updates each edge from its nodes."""

    def __init__(self, width: int, edge_width: int) -> None:
        super().__init__()
        self.rows, self.columns = nn.Linear(edge_width, width), nn.Linear(edge_width, width)
        self.norm, self.ends = nn.LayerNorm(width), Ends(width, edge_width)

    def forward(self, nodes: Tensor, edges: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        shares = (mask / mask.sum(1, keepdim=True)).to(edges.dtype)
        outgoing = (edges * shares[:, None, :, None]).sum(2)
        incoming = (shares[:, None] @ edges.flatten(2)).view_as(outgoing)
        nodes = nodes + (self.norm(nodes) * (self.rows(outgoing) * self.columns(incoming)).sigmoid()).relu()
        return nodes, edges + self.ends(nodes).relu()


class CrossAttention(nn.Module):
    """Cross-modal attention from words to nodes. Its gates are sigmoids, since a softmax would lose the number of nodes."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.of_words, self.of_nodes, self.merge = nn.Linear(width, heads), nn.Linear(width, heads), nn.Linear(width, width)

    def forward(self, words: Tensor, nodes: Tensor, mask: Tensor) -> Tensor:
        nodes = self.norm(nodes)
        gates = (self.of_words(self.norm(words)).mT[..., None] + self.of_nodes(nodes).mT[:, :, None] - 3).sigmoid() * mask[:, None, None]
        return words + self.merge((gates @ nodes.unflatten(2, (self.heads, -1)).transpose(1, 2)).transpose(1, 2).flatten(2))
