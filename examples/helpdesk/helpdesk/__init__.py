"""A help desk whose tools are coroutines."""
