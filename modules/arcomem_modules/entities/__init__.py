"""Named entities: the module, and a finder for each source of them."""
