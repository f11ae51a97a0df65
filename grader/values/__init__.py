"""Values: how they travel between processes, take their annotated form, and are compared and shown."""
