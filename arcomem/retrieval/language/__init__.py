"""The query languages: text in any of the three modes becomes one explicit tree."""
