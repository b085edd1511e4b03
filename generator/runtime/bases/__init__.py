"""The base classes of generated ops, types, attributes and enums.

They are thin. Each implements xDSL's interface (`verify_`, `parse`, `print`, traits) by
calling the folders below with the definition that its subclass declares. Start at
`operation`; `parametric` is for types and attributes.
"""
