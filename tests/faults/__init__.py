"""The fault harness; see docs/faults.md. Run it with `./bootstrap faults`."""
