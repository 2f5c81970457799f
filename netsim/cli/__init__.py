"""The netsim command."""
