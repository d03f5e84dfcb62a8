vim.api.nvim_create_user_command("Lineprof", function(command)
  require("lineprof.editor").run(command.args)
end, {
  nargs = "+",
  desc = "Profile Lua by line: start [OPTION=VALUE...], stop, report or clear",
  complete = function(word)
    return require("lineprof.editor").complete(word)
  end,
})
