version: 1
name: platform
doc: The modules that extensions of every dialect can import.
