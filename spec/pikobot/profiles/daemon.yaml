version: 1
name: daemon
dialect: pikobot
doc: Pikobot's daemon, as its SDK describes it.
members:
  supported:
    - pikobot.Type
    - pikobot.registerTool
budgets:
  load: 30s
