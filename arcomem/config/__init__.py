"""From an XML file to a typed, validated configuration."""

from arcomem.config.loading import load_configuration
from arcomem.config.model import Configuration, ProcessSettings

__all__ = ["Configuration", "ProcessSettings", "load_configuration"]
