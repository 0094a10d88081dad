"""An artificial-life laboratory."""

__version__ = "0.1.0"
