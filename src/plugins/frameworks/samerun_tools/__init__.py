"""Makes an environment of what --tools names. A framework is imported only if the user's file uses it."""
