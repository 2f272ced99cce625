"""Records and replays the conformance scenarios."""
