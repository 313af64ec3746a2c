"""The text as the rules see it: in pieces of modest size, in one spelling, and without markup."""
