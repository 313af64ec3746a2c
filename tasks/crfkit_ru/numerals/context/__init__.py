"""The words around an expression, and the forms that they allow."""
