"""TransVQA3D (Yan et al.), with its ablations and baselines."""
