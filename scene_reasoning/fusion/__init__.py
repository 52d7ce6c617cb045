"""Posed frames become aligned keyframes and time steps."""
