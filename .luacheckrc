std = "lua54"
max_line_length = 80
exclude_files = { "build/**", "build-*/**" }

files["tests/**/*_spec.lua"] = { std = "+busted" }
files["examples/game"] = { std = "luajit+love" }
files["hosts/luajit/neovim"] = { std = "luajit", read_globals = { "vim" } }

-- These time long lines of straight code, which breaking them up would change.
files["tests/bench/workloads/mix.lua"] = { max_line_length = false }
files["tests/bench/workloads/straight.lua"] = { max_line_length = false }
