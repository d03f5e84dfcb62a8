-- The example needs no window and no sound.

---@param settings {modules: table<string, boolean>}
function love.conf(settings)
  for name in ("window graphics audio sound joystick"):gmatch "%a+" do
    settings.modules[name] = false
  end
end
