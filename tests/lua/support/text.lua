-- Assertions on messages and listings.
local text = {}

function text.assert_contains(whole, ...)
  for _, part in ipairs { ... } do
    if not whole:find(part, 1, true) then
      error(("expected %q in:\n%s"):format(part, whole), 2)
    end
  end
end

function text.assert_lacks(whole, ...)
  for _, part in ipairs { ... } do
    if whole:find(part, 1, true) then
      error(("did not expect %q in:\n%s"):format(part, whole), 2)
    end
  end
end

-- What a user sees without scrolling.
function text.first_screen(listing)
  return listing:match(("[^\n]*\n?"):rep(30))
end

return text
