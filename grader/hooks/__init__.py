"""The hooks that plugins implement, and the registry that loads them."""
