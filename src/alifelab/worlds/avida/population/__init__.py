"""The population, advanced event by event."""
