"""Running trials on any rig: the feed, the loop, the engine, protocols and replay."""
