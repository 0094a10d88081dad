"""The virtual CPU that organisms run on."""
