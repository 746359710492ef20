"""The pages on shrinkage, many groups and comparing arms."""
