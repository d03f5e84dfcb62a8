std = "lua54"
max_line_length = 80
exclude_files = { "build/**", "build-*/**" }

files["tests/**/*_spec.lua"] = { std = "+busted" }
