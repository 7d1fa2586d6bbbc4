"""The data matrix and other numerical pieces that several families share."""
