"""Finding where the sensors of a rig really are."""
