"""The map and reduce tasks that call a module's methods. They are the same on every engine."""
