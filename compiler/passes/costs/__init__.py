"""What the built-in `vector` model knows, and the choices that are made by it."""
