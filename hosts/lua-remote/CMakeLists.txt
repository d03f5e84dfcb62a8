# The host that reads the Lua of another process.
